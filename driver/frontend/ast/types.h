// Questions about the types and declarations of one translation unit.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclCXX.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/Sema/Sema.h"

namespace heddle {

using clang::QualType;

// Without reference, const and volatile; typedefs stay.
QualType bare(QualType type);
// Of a class or an enum, without scope or template arguments; empty for any other type.
std::string name_of(QualType type);
bool is_std(QualType type);
bool is_std(QualType type, std::string_view name);
// Packs are spread out, and what is not a type is left out.
std::vector<QualType> type_arguments(QualType type);
// The names of the typedefs that lead to it, joined by underscores, for has_word.
std::string alias_names(QualType type);
// Whether the type of a member holds one of these words, here, in a base or in a member's class.
bool holds(const clang::CXXRecordDecl& record, std::string_view words);
bool is_character(QualType type);
bool is_string(QualType type);  // Or a view of one.
bool is_view(QualType type);    // string_view, span and the like.

class Types {
 public:
  Types(clang::Sema& sema, clang::SourceLocation location) : sema_(sema), location_(location) {}

  clang::Sema& sema() const { return sema_; }
  clang::ASTContext& ast() const { return sema_.getASTContext(); }
  clang::SourceLocation location() const { return location_; }

  std::string spell(QualType type) const;         // Valid at global scope, and in front of a variable's name.
  std::string brief(QualType type) const;         // As the source has it, for people.
  bool same(QualType one, QualType other) const;  // Once both are bare.

  clang::CXXRecordDecl* record(QualType type) const;  // Instantiated; null if it is no complete class.
  std::vector<clang::NamedDecl*> lookup(const clang::DeclContext* scope,
                                        clang::DeclarationName name) const;  // Public.
  std::vector<clang::NamedDecl*> lookup(const clang::DeclContext* scope, std::string_view name) const;
  QualType member_type(const clang::DeclContext* scope, std::string_view name) const;  // May be null.
  bool has_member(QualType type, std::string_view name) const;
  bool has_operator(QualType type, clang::OverloadedOperatorKind kind) const;
  QualType instantiate(const clang::DeclContext* scope, std::string_view name,
                       QualType argument) const;                     // May be null.
  std::vector<clang::NamedDecl*> constructors(QualType type) const;  // Public; neither copy nor move.

  bool is_default_constructible(QualType type) const;
  bool is_movable(QualType type) const;
  bool is_copyable(QualType type) const;
  bool is_destructible(QualType type) const;

  // All that it stands for is inside it: it points to nothing that something else owns.
  bool is_self_contained(QualType type) const;
  QualType container_element(QualType type) const;  // Null unless it owns a range of them.
  QualType smart_pointee(QualType type) const;      // Null unless it is a smart pointer.
  bool is_optional(QualType type) const;
  bool is_span(QualType type) const;
  bool is_duration(QualType type) const;
  bool is_iterator(QualType type) const;
  bool is_future(QualType type) const;
  bool is_lock_guard(QualType type) const;

 private:
  bool is_constructible(const std::vector<QualType>& types) const;
  bool is_self_contained(QualType type, int depth) const;

  clang::Sema& sema_;
  clang::SourceLocation location_;
};

}  // namespace heddle
