// Comments that say a method is not for concurrent use.

#include <algorithm>

#include "clang/Basic/SourceManager.h"
#include "frontend/ast/context.h"
#include "support/text.h"
#include "support/words.h"

namespace heddle {
namespace {

// Detached are the adjacent comments, and those that belong to no other declaration.
enum class Extent : uint8_t { Adjacent, Detached, WholeFile };

// The lines of comment above a place, joined.
std::string comments_above(const clang::SourceManager& sources, clang::SourceLocation place, Extent extent) {
  const auto [file, offset] = sources.getDecomposedExpansionLoc(place);
  std::vector<std::string> comments;
  size_t detached = 0;
  const std::vector<std::string_view> lines =
      lines_of(sources.getBufferData(file).take_front(offset).rsplit('\n').first);
  for (const std::string_view line : lines) {
    const llvm::StringRef text = trim(line);
    if (text.starts_with("//") || text.starts_with("/*") || text.starts_with("*")) {
      comments.push_back(text.ltrim("/*! ").str());
      continue;
    }
    if (extent == Extent::Detached && !text.empty() && !text.starts_with("#")) {
      comments.resize(detached);
    } else if (extent == Extent::Adjacent ||
               text.starts_with("};")) {  // What came before is another class's.
      comments.clear();
    } else if (!comments.empty() && !comments.back().ends_with('.')) {
      comments.back() += '.';
    }
    detached = comments.size();
  }
  return join(comments, " ");
}

// In lower case, with a space before and after each word.
std::string spaced(std::string_view text) { return concat(' ', join(words_of(text), " "), ' '); }

// Where the first of the row's phrases starts and ends in such a text.
std::optional<std::pair<size_t, size_t>> find_phrase(Rule rule, const std::string& text) {
  for (const std::string& joined : split(row_of(rule).words, ' ')) {
    const std::string phrase = spaced(joined);
    if (const size_t at = text.find(phrase); at != std::string::npos)
      return std::pair(at, at + phrase.size() - 1);
  }
  return std::nullopt;
}

// "Thread-safe if ..., not thread-safe otherwise" promises something.
bool denies_safety(const std::string& text) {
  const auto phrase = find_phrase(Rule::UnsafeComment, text);
  return phrase && text.find(" thread safe") >= phrase->first &&
         text.find(" if ", phrase->first) > phrase->second;
}

bool sets_apart(llvm::StringRef sentence, const std::string& method) {
  size_t at = sentence.find(method + "(");
  while (at != llvm::StringRef::npos && at > 0 && is_name_character(sentence[at - 1]))
    at = sentence.find(method + "(", at + 1);
  if (at == llvm::StringRef::npos) return false;
  const std::string before = spaced(sentence.take_front(at));
  if (find_phrase(Rule::ClassCommentExcepts, before))
    return has_word(before, "thread* concurren*") && !has_word(before, "no not none nothing");
  // Of "a() is safe, but b() is not", only the clause that names it counts.
  const std::string after = spaced(sentence.drop_front(at).split(';').first.split(" but ").first);
  return denies_safety(after) || find_phrase(Rule::ClassComment, after);
}

}  // namespace

bool is_documented_unsafe(const clang::FunctionDecl& function) {
  const clang::SourceManager& sources = function.getASTContext().getSourceManager();
  const clang::FunctionTemplateDecl* pattern = function.getDescribedFunctionTemplate();
  const clang::SourceLocation start = pattern != nullptr ? pattern->getBeginLoc() : function.getBeginLoc();
  if (denies_safety(spaced(comments_above(sources, start, Extent::Adjacent)))) return true;
  const auto* method = llvm::dyn_cast<clang::CXXMethodDecl>(&function);
  const std::string comments =
      method != nullptr ? comments_above(sources, method->getParent()->getBeginLoc(), Extent::WholeFile)
                        : comments_above(sources, start, Extent::Detached);
  llvm::SmallVector<llvm::StringRef> sentences;
  llvm::StringRef(comments).split(sentences, ". ");
  return std::ranges::any_of(
      sentences, [&](llvm::StringRef one) { return sets_apart(one, function.getNameAsString()); });
}

}  // namespace heddle
