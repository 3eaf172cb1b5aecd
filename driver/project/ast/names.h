// Which declarations are the project's own, and what they are called.
#pragma once

#include <map>
#include <string>

#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclCXX.h"
#include "clang/Basic/SourceManager.h"
#include "project/facts.h"

namespace heddle {

class ProjectNames {
 public:
  ProjectNames(const clang::SourceManager& sources, const std::string& root)
      : sources_(sources), root_(root.ends_with('/') ? root : root + '/') {}

  const std::string& file_of(const clang::Decl& declaration);
  bool is_own(const clang::Decl& declaration) { return is_own(file_of(declaration)); }
  bool is_own(const std::string& file) const { return file.starts_with(root_); }
  SourceRange range_of(const clang::Decl& declaration);

  std::string key_of(const clang::NamedDecl& declaration);
  // The struct, or the typedef of `void*`, that a parameter of this type stands for. Null if it is none of
  // the project's.
  const clang::NamedDecl* handle_of(clang::QualType type);

 private:
  const clang::SourceManager& sources_;
  std::string root_;
  std::map<clang::FileID, std::string> files_;
};

// The class or the class template of a type, also of one that depends on a template parameter. May be null.
const clang::NamedDecl* class_of(clang::QualType type);
// Without scope or arguments, and for an unnamed struct that of its typedef.
std::string plain_name(const clang::NamedDecl& declaration);
// Whether a value of this type can lead to an object: not a number, and not a string.
bool refers_to_object(clang::QualType type);

// What a library's class or function does, as far as its name tells. `function` is empty for a mere use of
// the class, and `owner` for a free function.
EffectSet library_effects(const std::string& owner, const std::string& function);

// Adds the effects and the calls of the function's body.
void read_body(const clang::FunctionDecl& function, ProjectNames& names, FunctionFacts& facts);

}  // namespace heddle
