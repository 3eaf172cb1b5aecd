#include "frontend/clang_runner.h"

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <semaphore>
#include <thread>

#include "compiler/installation.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Allocator.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/StringSaver.h"
#include "support/error.h"
#include "support/files.h"
#include "support/interrupt.h"
#include "support/text.h"

namespace heddle {
namespace {

bool is_one_of(const std::string& word, std::string_view list) {
  const Words words = split(list, ' ');
  return std::ranges::find(words, word) != words.end();
}

bool starts_with_any(const std::string& word, std::string_view prefixes) {
  return std::ranges::any_of(split(prefixes, ' '),
                             [&](const std::string& prefix) { return word.starts_with(prefix); });
}

}  // namespace

Words operator+(Words words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

ClangResult run_clang(const Words& arguments, const std::string& log) {
  static std::counting_semaphore<> cores(std::max(2U, std::thread::hardware_concurrency()));
  const std::string program = installation().clang_cxx.string();
  std::vector<llvm::StringRef> command = {program};
  command.insert(command.end(), arguments.begin(), arguments.end());
  write_file(log, "");  // A redirection does not truncate.

  std::string failure;
  cores.acquire();
  const int status = interrupted() ? 1
                                   : llvm::sys::ExecuteAndWait(program, command, std::nullopt, {"", log, log},
                                                               0, 0, &failure);
  cores.release();
  if (interrupted()) throw Error("interrupted while building the harness");
  std::string output = read_file(log);
  if (status < 0) throw Error(concat(program, " failed: ", failure, "\n", first_errors(output)));
  // A full disk must not pass for a fault in the code. It may have swallowed the message too.
  if (status > 0 && (output.empty() || output.find(std::strerror(ENOSPC)) != std::string::npos)) {
    throw Error(concat("Clang could not write to the cache ", parent_folder(parent_folder(log)),
                       "; is the disk full? Set HEDDLE_CACHE_DIR to another folder."));
  }
  return {status == 0, std::move(output)};
}

UserFlags::UserFlags(const Words& flags) {
  for (size_t i = 0; i < flags.size(); ++i) {
    const std::string& flag = flags[i];
    Words words = {flag};
    const bool takes_value = is_one_of(flag,
                                       "-l -L -I -D -U -o -x -z -Xlinker -Xclang -mllvm -include -imacros "
                                       "-isystem -iquote -idirafter -isysroot --sysroot -target");
    if (takes_value && i + 1 < flags.size()) words.push_back(flags[++i]);
    if (flag.starts_with("-x")) {
      compiles_as_cxx_ = join(words, "") == kCompileAsCxx;
      continue;
    }
    // The runtime is a shared library that does the work of the sanitizers, and the pass needs each unit's
    // code.
    if (is_one_of(flag, "-c -o -static -shared") || starts_with_any(flag, "-fsanitize -flto")) continue;
    if (flag.starts_with("-std=")) {
      (flag.find("++") == std::string::npos ? c_standard_ : cxx_standard_) = words;
    } else if (!flag.starts_with('-') && !flag.starts_with('@')) {
      (is_source(flag) ? sources_ : link_).push_back(flag);
    } else {
      if (!starts_with_any(flag, "-l -L -Wl, -Xlinker -z -rdynamic -static- -fuse-ld"))
        compile_ = compile_ + words;
      link_ = link_ + words;
    }
  }
}

Words UserFlags::for_cxx() const { return compile_ + cxx_standard_; }

Words UserFlags::for_c() const {
  Words flags = compile_;
  // A header of C++ that another source lacked.
  std::erase_if(flags, [](const std::string& flag) {
    return flag.starts_with("-include") && flag != "-include" &&
           flag.find_first_of("./") == std::string::npos;
  });
  return flags + c_standard_ + Words{"-x", "c"};
}

bool UserFlags::is_c(const std::string& source) const { return is_c_source(source) && !compiles_as_cxx_; }

Words UserFlags::for_source(const std::string& source) const {
  return is_c(source) ? for_c() : for_cxx() + Words{"-x", "c++"};
}

Words expand_response_files(const Words& flags) {
  llvm::BumpPtrAllocator allocator;
  llvm::SmallVector<const char*> words;
  for (const std::string& flag : flags) words.push_back(flag.c_str());
  if (llvm::Error error =
          llvm::cl::ExpansionContext(allocator, llvm::cl::TokenizeGNUCommandLine).expandResponseFiles(words))
    throw Error(llvm::toString(std::move(error)));
  return {words.begin(), words.end()};
}

std::set<std::string> files_named_by(const Words& flags) {
  std::set<std::string> files;
  for (const std::string& flag : flags) {
    if (starts_with_any(flag, "-D -U")) continue;
    llvm::SmallVector<llvm::StringRef> parts;
    llvm::SplitString(flag, parts, "=,@");
    for (const std::string_view part : parts) {
      if (std::error_code error; std::filesystem::is_regular_file(part, error))
        files.insert(std::filesystem::absolute(part));
    }
  }
  return files;
}

bool is_c_source(const std::string& path) { return path.ends_with(".c"); }

bool is_source(const std::string& path) {
  return is_one_of(std::filesystem::path(path).extension().string(), ".c .cc .cpp .cxx .c++ .C .cp .CPP");
}

void read_dependencies(const std::string& rule_file, std::set<std::string>& files) {
  std::string rule = read_file(rule_file);
  // A quote is an ordinary character in a Makefile, and a backslash before a newline is a space.
  std::string words;
  for (size_t i = 0; i < rule.size(); ++i) {
    if (rule.compare(i, 2, "\\\n") == 0 || rule.compare(i, 2, "$$") == 0) continue;
    if (rule[i] == '"' || rule[i] == '\'') words += '\\';
    words += rule[i];
  }
  llvm::BumpPtrAllocator allocator;
  llvm::StringSaver saver(allocator);
  llvm::SmallVector<const char*> names;
  llvm::cl::TokenizeGNUCommandLine(words, saver, names);
  for (const std::string_view name : names) {
    if (!name.ends_with(':')) files.insert(std::filesystem::absolute(name).string());
  }
}

std::string first_errors(const std::string& output) {
  constexpr size_t kMaxLines = 40;
  const std::vector<std::string_view> lines = lines_of(trim(output));
  std::string text;
  for (size_t i = 0; i < std::min(lines.size(), kMaxLines); ++i) text += concat(i == 0 ? "" : "\n", lines[i]);
  return lines.size() > kMaxLines
             ? concat(text, "\n(and ", counted(lines.size() - kMaxLines, "more line"), ")")
             : text;
}

}  // namespace heddle
