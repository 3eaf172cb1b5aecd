#include "frontend/missing_includes.h"

#include <algorithm>
#include <filesystem>
#include <map>

#include "clang/Tooling/Inclusions/StandardLibrary.h"
#include "frontend/source_text.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Regex.h"
#include "support/files.h"
#include "support/text.h"

namespace heddle {
namespace {

namespace fs = std::filesystem;
namespace stdlib = clang::tooling::stdlib;
using llvm::StringRef;

// What Clang's table of the standard library lacks.
constexpr std::pair<std::string_view, std::string_view> kOtherHeaders[] = {
    {"pthread.h", "pthread_* PTHREAD_*"},
    {"semaphore.h", "sem_*"},
    {"sched.h", "sched_*"},
    {"unistd.h", "usleep sleep getpid sysconf read write close pipe"},
    {"sys/types.h", "ssize_t off_t pid_t"},
    {"sys/time.h", "gettimeofday timeval"},
    {"time.h", "nanosleep clock_gettime CLOCK_*"},
    {"string.h", "strdup strndup strnlen"},
    {"stdlib.h", "posix_memalign abs"},
    {"stddef.h", "size_t ptrdiff_t NULL offsetof"},
    {"stdbool.h", "bool true false"},
    {"limits.h", "*INT_MAX INT_MIN *LONG_MAX LONG_MIN CHAR_BIT"},
    {"assert.h", "assert"},
    {"errno.h", "errno"}};

std::string header_of(StringRef scope, StringRef name, stdlib::Lang language) {
  const std::optional<stdlib::Symbol> symbol = stdlib::Symbol::named(scope, name, language);
  const std::optional<stdlib::Header> header = symbol ? symbol->header() : std::nullopt;
  return header ? header->name().trim("<>").str() : "";
}

// Of "std::chrono::seconds", or of "std::thread::id", by its longest start that has one.
std::string header_of_qualified(StringRef name) {
  for (; name.contains("::"); name = name.rsplit("::").first) {
    const StringRef last = name.rsplit("::").second;
    std::string header = header_of(name.drop_back(last.size()), last, stdlib::Lang::CXX);
    if (!header.empty()) return header;
  }
  return "";
}

std::string header_of_plain(StringRef name, bool is_cxx) {
  // The table of C has these too, in a header that C++ cannot use.
  if (is_cxx && (name.starts_with("atomic") || name.starts_with("memory_order"))) return "atomic";
  std::string header = header_of("", name, stdlib::Lang::C);
  for (const auto& [other, names] : kOtherHeaders) {
    const auto fits = [&](const std::string& pattern) { return glob_matches(pattern, name); };
    if (header.empty() && std::ranges::any_of(split(names, ' '), fits)) header = other;
  }
  return header.empty() && is_cxx ? header_of("std::", name, stdlib::Lang::CXX) : header;
}

Words matches_in(StringRef text, const llvm::Regex& pattern) {
  Words found;
  for (llvm::SmallVector<StringRef> groups; pattern.match(text, &groups);
       text = text.drop_front(groups[0].end() - text.begin()))
    found.push_back(groups[1].str());
  return found;
}

}  // namespace

Words missing_standard_headers(const std::string& errors) {
  static const llvm::Regex kError("^(.*):([0-9]+):[0-9]+: error: (.*)$");
  static const llvm::Regex kQualified("(std(::[A-Za-z_0-9]+)+)");
  static const llvm::Regex kMember("named '([A-Za-z_0-9]+)' in namespace '(std[a-z_:]*)'");
  static const llvm::Regex kUnknown(
      "(undeclared identifier|unknown type name|no template named|in the global namespace|incomplete type|"
      "undefined template|in namespace 'std)");
  static const llvm::Regex kQuoted("'([A-Za-z_][A-Za-z_0-9]*)'");
  Words headers;
  std::map<std::string, std::string> texts;
  for (const std::string_view line : lines_of(errors)) {
    llvm::SmallVector<StringRef> parts;
    if (!kError.match(line, &parts) || !kUnknown.match(parts[3])) continue;
    const StringRef message = parts[3];
    const auto [entry, is_new] = texts.try_emplace(parts[1].str());
    if (is_new) entry->second = source_text(entry->first);
    const std::string& text = entry->second;
    const auto add = [&](const std::string& header) {
      // Then it is too new for the standard, or under a condition.
      const bool has_it = text.find(concat("include <", header, ">")) != std::string::npos;
      if (!header.empty() && !has_it && std::ranges::count(headers, header) == 0) headers.push_back(header);
    };
    if (message.contains("incomplete type") || message.contains("undefined template")) {
      const Words names = matches_in(message, kQualified);
      if (!names.empty()) add(header_of_qualified(names.front()));
    } else if (message.contains("'std")) {
      if (llvm::SmallVector<StringRef> member; kMember.match(message, &member))
        add(header_of_qualified(concat(member[2].str(), "::", member[1].str())));
      // The message may name only a namespace.
      const std::vector<std::string_view> lines = lines_of(text);
      size_t number = 0;
      if (parts[2].getAsInteger(10, number) || number == 0 || number > lines.size()) continue;
      for (const std::string& name : matches_in(lines[number - 1], kQualified)) {
        const Words quoted = matches_in(message, kQuoted);
        if (!quoted.empty() && name.find(quoted.front() + "::") != std::string::npos)
          add(header_of_qualified(name));
      }
    } else if (const Words names = matches_in(message, kQuoted); !names.empty()) {
      add(header_of_plain(names.front(), text.find("namespace std") != std::string::npos));
    }
  }
  return headers;
}

std::string missing_include_folder(const std::string& errors, const std::string& header) {
  constexpr int kMostLevels = 5;
  const Words names = matches_in(errors, llvm::Regex("error: '([^'\n]+)' file not found"));
  if (names.empty() || !header.starts_with('/')) return "";
  fs::path folder = fs::path(header).parent_path();
  std::error_code error;
  for (int level = 0; level < kMostLevels && folder.has_relative_path(); ++level) {
    for (const fs::path& root : {folder, folder / "include", folder / "src"}) {
      if (fs::is_regular_file(root / names.front(), error)) return root;
    }
    if (fs::exists(folder / ".git", error)) break;
    folder = folder.parent_path();
  }
  return "";
}

std::string supplied_headers_note(const std::string& file, const Words& headers) {
  return concat("Included <", join(headers, ">, <"), "> before ", file_name(file), ", which does not.");
}

}  // namespace heddle
