#include "jobs/reproduce/code_index.h"

#include <llvm/ADT/StringRef.h>

#include <map>
#include <unordered_map>

#include "explore/names.h"
#include "support/files.h"
#include "support/text.h"

namespace heddle {
namespace {

// Tools may name a constructor "Log" or "lib::Log", and a destructor "~Log".
bool names_lifetime_function(const FunctionName& pasted, const FunctionName& known) {
  const size_t count = known.parts.size();
  if (count < 2 || llvm::StringRef(known.parts.back()).ltrim('~') != known.parts[count - 2]) return false;
  FunctionName shorter = known;
  shorter.parts.erase(shorter.parts.end() - 2);
  return same_function(pasted, shorter);
}

}  // namespace

CodeIndex::CodeIndex(const SiteTable& sites) : paths_(sites.size() + 1) {
  std::unordered_map<const char*, bool> is_users_file;  // By the table's own strings.
  std::unordered_map<const char*, std::optional<uint32_t>> by_linkage_name;
  std::map<std::pair<std::string, std::string>, uint32_t> by_name;
  const auto add_function = [&](const RawFrame& frame) -> std::optional<uint32_t> {
    const std::string demangled = demangle(frame.function);
    if (origin_of(demangled, frame.file) != Origin::User) return std::nullopt;
    KnownFunction function{parse_function_name(demangled), file_name(std::string(frame.file)), {}};
    const auto [entry, fresh] = by_name.try_emplace({function.name.text(), function.file}, functions_.size());
    if (fresh) functions_.push_back(std::move(function));
    return entry->second;
  };
  for (SiteId site = 1; site <= sites.size(); ++site) {
    for (const RawFrame& frame : sites.raw_frames(site)) {
      const auto [file, new_file] = is_users_file.try_emplace(frame.file.data());
      if (new_file) file->second = origin_of("", frame.file) == Origin::User;
      if (!file->second) continue;
      const auto [entry, fresh] = by_linkage_name.try_emplace(frame.function.data());
      if (fresh) entry->second = add_function(frame);
      const std::optional<uint32_t> function = entry->second;
      if (!function) continue;
      functions_[*function].lines.insert(frame.line);
      paths_[site].push_back({*function, frame.line});
    }
  }
}

std::optional<uint32_t> CodeIndex::find(const PastedFrame& frame) const {
  const std::string file = file_name(frame.file);
  std::optional<uint32_t> best;
  int best_score = 0;
  for (uint32_t index = 0; index < functions_.size(); ++index) {
    const KnownFunction& known = functions_[index];
    const bool same_file = llvm::StringRef(file).equals_insensitive(known.file);
    const bool same_line = same_file && frame.line != 0 && known.lines.contains(frame.line);
    const bool is_lifetime = names_lifetime_function(frame.function, known.name);
    const bool named = is_lifetime || same_function(frame.function, known.name);
    // The line may be from another revision.
    const bool near_line = same_file && frame.line != 0 && *known.lines.begin() <= frame.line &&
                           frame.line <= *known.lines.rbegin();
    // A bare `read` in another file is the C library's. A frame without a name has only its line.
    const bool sure = frame.function.parts.size() > 1 || same_file ||
                      (file.empty() && (is_lifetime || frame.function == known.name));
    // The one word beside a place may be prose, or the function may have been renamed.
    const bool placed = frame.function.empty() ? near_line : frame.function.parts.size() == 1 && same_line;
    if (!(named && sure) && !placed) continue;
    const int score = 1 + (named && sure ? 8 : 0) + (same_file ? 1 : 0) + (same_line ? 2 : 0) +
                      (frame.function.lambda == known.name.lambda ? 1 : 0);
    if (score <= best_score) continue;
    best = index;
    best_score = score;
  }
  return best;
}

CodePath CodeIndex::path_of(const std::vector<SiteId>& stack) const {
  CodePath path;
  for (const SiteId site : stack) {
    if (site < paths_.size()) path.insert(path.end(), paths_[site].begin(), paths_[site].end());
  }
  return path;
}

std::string CodeIndex::describe(CodePlace place) const {
  const KnownFunction& function = functions_[place.function];
  return place.line == 0 ? concat(function.name.text(), " in ", function.file)
                         : concat(function.name.text(), " at ", function.file, ":", place.line);
}

}  // namespace heddle
