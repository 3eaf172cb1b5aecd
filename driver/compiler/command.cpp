#include "compiler/command.h"

#include <algorithm>
#include <cctype>
#include <fstream>
#include <initializer_list>
#include <iterator>
#include <sstream>
#include <stdexcept>
#include <string_view>

#include "compiler/flags.h"

namespace heddle {
namespace {

// Beyond this a response file is including itself, which Clang reports.
constexpr int kDeepestResponseFile = 16;

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

// With GNU quoting. LLVM has this too, but loading it would slow down every compilation.
std::vector<std::string> split_response_file(std::istream& file) {
  std::vector<std::string> words(1);
  char quote = 0;
  for (char letter = 0; file.get(letter);) {
    if (letter == '\\') {
      if (file.get(letter)) words.back() += letter;
    } else if (letter == quote) {
      quote = 0;
    } else if (quote == 0 && (letter == '"' || letter == '\'')) {
      quote = letter;
    } else if (quote != 0 || std::isspace(static_cast<unsigned char>(letter)) == 0) {
      words.back() += letter;
    } else {
      words.emplace_back();
    }
  }
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (words[0].starts_with(kByteOrderMark)) words[0].erase(0, kByteOrderMark.size());
  std::erase(words, "");
  return words;
}

void expand(const std::vector<std::string>& arguments, std::vector<std::string>& expanded, int depth = 0) {
  for (const std::string& argument : arguments) {
    std::ifstream file;
    if (argument.starts_with('@') && depth < kDeepestResponseFile) file.open(argument.substr(1));
    if (file.is_open()) {
      expand(split_response_file(file), expanded, depth + 1);
    } else {
      expanded.push_back(argument);
    }
  }
}

bool takes_separate_value(std::string_view option) {
  return is_one_of(option, {"-o",
                            "-x",
                            "-I",
                            "-D",
                            "-U",
                            "-L",
                            "-B",
                            "-F",
                            "-T",
                            "-u",
                            "-z",
                            "-e",
                            "-MF",
                            "-MT",
                            "-MQ",
                            "-MJ",
                            "-include",
                            "-include-pch",
                            "-imacros",
                            "-isystem",
                            "-iquote",
                            "-idirafter",
                            "-iprefix",
                            "-iwithprefix",
                            "-iwithprefixbefore",
                            "-isysroot",
                            "-ivfsoverlay",
                            "-cxx-isystem",
                            "--sysroot",
                            "-target",
                            "-arch",
                            "-mllvm",
                            "-Xclang",
                            "-Xlinker",
                            "-Xassembler",
                            "-Xpreprocessor",
                            "-Xanalyzer",
                            "--param",
                            "--config",
                            "--output",
                            "--language",
                            "-resource-dir",
                            "-working-directory",
                            "-rpath",
                            "--serialize-diagnostics",
                            "-dumpdir"});
}

bool stops_before_linking(std::string_view option) {
  // A partial link (-r) is linked again later, and gets the runtime then.
  return is_one_of(option, {"-c", "-S", "-E", "-M", "-MM", "-r", "-fsyntax-only", "--precompile", "--analyze",
                            "-emit-ast", "--compile", "--assemble", "--preprocess", "--emit-static-lib"});
}

bool is_header(std::string_view file, std::string_view language) {
  if (language != "none") return language.ends_with("-header");
  return has_header_extension(file);
}

// These replace malloc and the thread functions, as the runtime does.
bool competes_with_runtime(std::string_view sanitizer) {
  return is_one_of(sanitizer, {"thread", "address", "memory", "leak", "hwaddress"});
}

struct Request {
  bool links = false;
  bool is_static = false;
  std::vector<std::string> competing_sanitizers;
};

Request understand(const std::vector<std::string>& arguments) {
  Request request;
  bool stops_early = false;
  std::string_view language = "none";
  for (size_t index = 0; index < arguments.size(); ++index) {
    const std::string_view argument = arguments[index];
    if (takes_separate_value(argument)) {
      if (++index < arguments.size() && argument == "-x") language = arguments[index];
    } else if (argument.starts_with("-x")) {
      language = argument.substr(2);
    } else if (constexpr std::string_view kSanitize = "-fsanitize="; argument.starts_with(kSanitize)) {
      std::istringstream names(arguments[index].substr(kSanitize.size()));
      for (std::string name; std::getline(names, name, ',');) {
        if (competes_with_runtime(name)) request.competing_sanitizers.push_back(name);
      }
    } else if (argument == "-" || !argument.starts_with('-')) {
      request.links |= !is_header(argument, language);
    } else {
      request.links |= argument.starts_with("-l");
      request.is_static |= is_one_of(argument, {"-static", "--static", "-static-pie"});
      stops_early |= stops_before_linking(argument);
    }
  }
  request.links &= !stops_early;
  return request;
}

}  // namespace

bool has_header_extension(std::string_view path) {
  const size_t dot = path.rfind('.');
  return dot != std::string_view::npos &&
         is_one_of(path.substr(dot), {".h", ".hh", ".hpp", ".hxx", ".h++", ".H"});
}

ClangCommand clang_command(const std::vector<std::string>& arguments) {
  // Clang's own way of calling itself; the flags were added the first time.
  if (!arguments.empty() && arguments[0].starts_with("-cc1")) return {.arguments = arguments, .warnings = {}};
  std::vector<std::string> expanded;
  expand(arguments, expanded);
  const Request request = understand(expanded);
  if (request.links && request.is_static) {
    throw std::runtime_error(
        "cannot link with -static: Heddle's runtime takes the place of functions in the shared C "
        "library. Link without it; static libraries of your own are fine");
  }

  ClangCommand command;
  const auto append = [&](const std::vector<std::string>& words) {
    std::ranges::copy(words, std::back_inserter(command.arguments));
  };
  append({"--start-no-unused-arguments"});
  append(compile_flags());
  if (request.links) append(link_flags());
  append({"--end-no-unused-arguments"});
  append(arguments);
  for (const std::string& sanitizer : request.competing_sanitizers) {
    append({"-fno-sanitize=" + sanitizer});
    command.warnings.push_back("ignoring -fsanitize=" + sanitizer +
                               ", which cannot share a program with Heddle's runtime");
  }
  return command;
}

}  // namespace heddle
