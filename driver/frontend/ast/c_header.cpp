#include "frontend/c_header.h"

#include <algorithm>

#include "clang/AST/TypeLoc.h"
#include "clang/Basic/SourceManager.h"
#include "frontend/ast/context.h"
#include "frontend/source_text.h"
#include "support/files.h"
#include "support/text.h"

namespace heddle {
namespace {

class CHeaderReader {
 public:
  CHeaderReader(clang::ASTContext& ast, const std::string& header, CHeader& result)
      : ast_(ast), sources_(ast.getSourceManager()), result_(result) {
    for (unsigned index = 0; index < sources_.local_sloc_entry_size(); ++index) {
      const clang::SrcMgr::SLocEntry& entry = sources_.getLocalSLocEntry(index);
      if (!entry.isFile() || !entry.getFile().getContentCache().OrigEntry) continue;
      const std::string path = absolute_path(entry.getFile().getName().str());
      const bool is_own = !clang::SrcMgr::isSystem(entry.getFile().getFileCharacteristic()) ||
                          path.ends_with("/" + header) || path == header;
      (is_own ? own_files_ : system_files_).insert(path);
    }
  }

  void read() {
    for (const std::string& path : own_files_) read_text(source_text(path));
    for (const clang::Decl* declaration : ast_.getTranslationUnitDecl()->decls()) {
      const auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration);
      if (function != nullptr && own_files_.contains(path_of(function->getLocation())))
        read_function(*function);
    }
  }

 private:
  void read_text(const std::string& text) {
    for (const IncludeLine& line : includes_in(text)) {
      const bool is_system = std::ranges::any_of(
          system_files_, [&](const std::string& path) { return path.ends_with("/" + line.name); });
      if (is_system && std::ranges::count(result_.system_headers, line.name) == 0)
        result_.system_headers.push_back(line.name);
    }
    clang::LangOptions cxx;
    cxx.CPlusPlus = cxx.CPlusPlus11 = cxx.CPlusPlus20 = cxx.Coroutines = 1;
    clang::IdentifierTable cxx_words(cxx);
    for (const RawToken& token : raw_tokens(text)) {
      // The table lacks what the preprocessor has skipped.
      const auto known = token.is_name ? ast_.Idents.find(token.text) : ast_.Idents.end();
      if (known == ast_.Idents.end() || known->second->hadMacroDefinition()) continue;
      const std::string word(token.text);
      if (word == "_Bool") result_.respellings[word] = "bool";
      if (word == "typeof") result_.respellings[word] = "__typeof__";
      // In C, char16_t and char32_t are typedefs that mean the same.
      if (known->second->getTokenID() == clang::tok::identifier && !word.ends_with("_t") &&
          cxx_words.get(word).getTokenID() != clang::tok::identifier)
        result_.respellings[word] = word + "_";
    }
  }

  void read_function(const clang::FunctionDecl& function) {
    for (const clang::ParmVarDecl* parameter : function.parameters()) {
      const clang::TypeSourceInfo* written = parameter->getTypeSourceInfo();
      const auto array = written == nullptr ? clang::ArrayTypeLoc()
                                            : written->getTypeLoc().getAsAdjusted<clang::ArrayTypeLoc>();
      if (array) blank_out(array.getBracketsRange(), '[', ']');
    }
    const bool is_inline = function.isInlineSpecified() || function.getStorageClass() == clang::SC_Static;
    if (function.doesThisDeclarationHaveABody() && is_inline &&
        blank_out(function.getBody()->getSourceRange(), ';', ' '))
      result_.inline_functions.push_back(function.getNameAsString());
  }

  std::string path_of(clang::SourceLocation location) const {
    return absolute_path(sources_.getFilename(sources_.getExpansionLoc(location)).str());
  }

  // Where a macro has written it, in the macro's definition. False if it comes from several.
  bool blank_out(clang::SourceRange range, char first, char last) {
    if (sources_.getFileID(range.getBegin()) != sources_.getFileID(range.getEnd())) return false;
    range = {sources_.getSpellingLoc(range.getBegin()), sources_.getSpellingLoc(range.getEnd())};
    if (!sources_.getFileEntryRefForID(sources_.getFileID(range.getBegin()))) return false;
    const auto [file, begin] = sources_.getDecomposedLoc(range.getBegin());
    const size_t end =
        sources_.getBufferData(file).find_first_not_of("\\\r\n", sources_.getFileOffset(range.getEnd()));
    std::string& text =
        result_.declarations.try_emplace(path_of(range.getBegin()), sources_.getBufferData(file).str())
            .first->second;
    // A directive stays, since its #if or #endif may lie outside.
    const std::string part = sources_.getBufferData(file).slice(begin, end + 1).str();
    for (const RawToken& token : raw_tokens(part)) {
      if (token.in_directive) continue;
      const auto start = text.begin() + begin + (token.text.data() - part.data());
      std::replace_if(
          start, start + std::ssize(token.text), [](char c) { return c != '\n' && c != '\r' && c != '\\'; },
          ' ');
    }
    // A token starts with the line continuation before it.
    text[begin + part.find_first_not_of("\\\r\n")] = first;
    text[end] = last;
    return true;
  }

  clang::ASTContext& ast_;
  const clang::SourceManager& sources_;
  CHeader& result_;
  std::set<std::string> own_files_;
  std::set<std::string> system_files_;
};

}  // namespace

CHeader read_c_header(const std::string& header, const Words& command, const std::string& probe,
                      const std::string& source) {
  CHeader result;
  inspect_source(command, probe, source, [&](clang::Sema& sema, const std::string& diagnostics) {
    if (sema.getDiagnostics().hasErrorOccurred()) {
      result.errors = diagnostics;
    } else {
      result.is_read = true;
      CHeaderReader(sema.getASTContext(), header, result).read();
    }
  });
  return result;
}

}  // namespace heddle
