#include "frontend/project_flags.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <mutex>

#include "compiler/installation.h"
#include "frontend/lookups.h"
#include "llvm/Option/ArgList.h"
#include "support/files.h"
#include "support/text.h"

#if __has_include("clang/Options/Options.h")
#include "clang/Options/Options.h"
namespace clang_driver = clang;
#else
#include "clang/Driver/Options.h"
namespace clang_driver = clang::driver;
#endif

namespace heddle {
namespace {

namespace ids = clang_driver::options;
using llvm::opt::Arg;

// They serve another tool, write a file, or choose what the harness must choose for itself.
constexpr std::string_view kNeedlessSwitches[] = {"*sanitize*",
                                                  "*profil*",
                                                  "*coverage*",
                                                  "*instrument*",
                                                  "*xray*",
                                                  "*lto*",
                                                  "*whole-program*",
                                                  "*plugin*",
                                                  "*module*",
                                                  "*pch*",
                                                  "*diagnostic*",
                                                  "*-trace*",
                                                  "*-report*",
                                                  "*-record*",
                                                  "*stack-usage",
                                                  "*debug*",
                                                  "*dwarf*",
                                                  "*pic",
                                                  "*PIC",
                                                  "*pie",
                                                  "*PIE",
                                                  "*-sections",
                                                  "*visibility*",
                                                  "*unwind*",
                                                  "*split-stack",
                                                  "*frame-pointer",
                                                  "*inline-functions",
                                                  "*discard-value-names",
                                                  "-ffreestanding",
                                                  "-fsyntax-only",
                                                  "-fdriver-only",
                                                  "-fdirectives-only",
                                                  "*rewrite*",
                                                  "*integrated*",
                                                  "*embed*",
                                                  "*virtual-function-elim*",
                                                  "-mfentry",
                                                  "-mnop-mcount",
                                                  "-mrecord-mcount",
                                                  "-m64"};
// Of the options with a value, which could be a path, only these are taken.
constexpr std::string_view kValuesThatMatter[] = {"-std=*",
                                                  "-stdlib=*",
                                                  "-march=*",
                                                  "-mfpmath=*",
                                                  "-masm=*",
                                                  "-faligned-new=*",
                                                  "-fnew-alignment=*",
                                                  "-fpack-struct=*",
                                                  "-fbracket-depth=*",
                                                  "-fconstexpr-*",
                                                  "-ftemplate-depth=*",
                                                  "-foperator-arrow-depth=*",
                                                  "-f*-charset=*",
                                                  "-ffp-*",
                                                  "-flax-vector-conversions=*",
                                                  "-fno-builtin-*",
                                                  "-fstrict-flex-arrays=*",
                                                  "-fms-compatibility-version=*",
                                                  "-fgnuc-version=*",
                                                  "-fclang-abi-compat=*",
                                                  "-fopenmp=libomp"};
// The runtime is for x86-64, with its usual registers.
constexpr std::string_view kOtherTargets[] = {
    "-m16",         "-m32",    "-mx32",   "-miamcu", "-mgeneral-regs-only", "-mno-sse", "-mno-sse2",
    "-msoft-float", "-mcpu=*", "-mabi=*", "-mfpu=*", "-mfloat-abi=*"};

// The result points into the words.
llvm::opt::InputArgList parse_words(const Words& words) {
  std::vector<const char*> pointers;
  pointers.reserve(words.size());
  for (const std::string& word : words) pointers.push_back(word.c_str());
  unsigned missing_index = 0;
  unsigned missing_count = 0;
  return clang_driver::getDriverOptTable().ParseArgs(pointers, missing_index, missing_count,
                                                     llvm::opt::Visibility(ids::ClangOption));
}

bool is_accepted(const Words& flags) {
  const bool is_c = flags.size() == 1 && UserFlags(flags).names_c_standard();
  return preprocesses(Words{installation().clang.string(), "-w", "-Qunused-arguments"} + flags +
                      Words{"-x", is_c ? "c" : "c++", "/dev/null"});
}

// The table does not know which values and targets Clang takes. A database repeats few flags many times.
Words rejected_among(const Words& flags) {
  static std::mutex mutex;
  static std::map<std::string, bool> accepted;
  const std::lock_guard lock(mutex);
  Words fresh;
  std::ranges::copy_if(flags, std::back_inserter(fresh), [](const std::string& flag) {
    return !accepted.contains(flag) && !flag.starts_with("-std=");
  });
  if (!fresh.empty() && is_accepted(fresh)) {
    for (const std::string& flag : fresh) accepted[flag] = true;
  }
  Words rejected;
  for (const std::string& flag : flags) {
    if (!accepted.contains(flag)) accepted[flag] = is_accepted({flag});
    if (!accepted[flag]) rejected.push_back(flag);
  }
  return rejected;
}

class CommandReader {
 public:
  explicit CommandReader(const std::string& directory) : directory_(directory) {}

  ProjectFlags read(const Words& command) {
    if (command.empty()) return {};
    // A launcher such as ccache comes before the compiler.
    const auto first_flag =
        std::ranges::find_if(command, [](const auto& word) { return word.starts_with('-'); });
    runs_cxx_ = std::any_of(command.begin(), first_flag, [](const std::string& word) {
      return !is_source(word) && file_name(word).find("++") != std::string::npos;
    });
    // Clang hands these on after its own, and never looks into them.
    read_words({command.begin() + 1, command.end()});
    for (int depth = 0; depth < 2 && !passed_on_.empty(); ++depth) read_words(std::exchange(passed_on_, {}));
    for (const std::string& flag : rejected_among(to_try_)) {
      std::erase(result_.flags, flag);
      result_.left_out.push_back(flag);
    }
    if (runs_cxx_ && std::ranges::any_of(command, is_c_source)) result_.flags.emplace_back(kCompileAsCxx);
    return std::move(result_);
  }

 private:
  void read_words(const Words& words) {
    const llvm::opt::InputArgList arguments = parse_words(words);
    for (const Arg* argument : arguments) {
      if (!read_preprocessor_option(*argument)) read_other_option(*argument);
    }
  }

  static bool is_any(const Arg& argument, std::initializer_list<ids::ID> options) {
    return std::ranges::any_of(options, [&](ids::ID id) { return argument.getOption().matches(id); });
  }

  static std::string name_of(const Arg& argument) {
    return std::string(argument.getOption().getPrefixedName());
  }
  static std::string value_of(const Arg& argument) {
    return argument.getNumValues() == 0 ? "" : argument.getValue();
  }

  bool read_preprocessor_option(const Arg& argument) {
    const std::string name = name_of(argument);
    const std::string value = value_of(argument);
    if (is_any(argument, {ids::OPT_Wp_COMMA, ids::OPT_Xpreprocessor, ids::OPT_Xclang})) {
      passed_on_.insert(passed_on_.end(), argument.getValues().begin(), argument.getValues().end());
    } else if (is_any(argument, {ids::OPT_D, ids::OPT_U})) {
      // Assertions find faults.
      if (!value.empty() && !any_glob_matches({"-DNDEBUG", "-DNDEBUG=*"}, name + value)) add(name + value);
    } else if (is_any(argument,
                      {ids::OPT_I, ids::OPT_isystem, ids::OPT_iquote, ids::OPT_idirafter,
                       ids::OPT_cxx_isystem, ids::OPT_iprefix, ids::OPT_isysroot, ids::OPT__sysroot_EQ})) {
      const bool in_sysroot = value.starts_with('=') || value.starts_with("$SYSROOT");
      add(name + (in_sysroot ? value : absolute_path(value, directory_)));
    } else if (is_any(argument, {ids::OPT_include, ids::OPT_imacros})) {
      add_forced_include(name, value);
    } else if (is_any(argument, {ids::OPT_iwithprefix, ids::OPT_iwithprefixbefore, ids::OPT_nostdinc,
                                 ids::OPT_nostdincxx, ids::OPT_undef, ids::OPT_trigraphs})) {
      if (argument.getNumValues() == 0 || !value.empty()) add(name + value);
    } else {
      return false;
    }
    return true;
  }

  void add_forced_include(const std::string& option, const std::string& file) {
    const std::string path = absolute_path(file, directory_);
    std::error_code error;
    const auto exists = [&](const char* ending) { return std::filesystem::exists(path + ending, error); };
    // CMake writes the text of a precompiled header only once the build has been generated.
    if (file.empty() || file.starts_with('-') || (!exists("") && file.find("cmake_pch") != std::string::npos))
      return;
    // Clang would take the project's precompiled form, if it were the first.
    if (exists(".pch") || exists(".gch")) add("-includestddef.h");
    add(option + (exists("") ? path : file));
  }

  void read_other_option(const Arg& argument) {
    const std::string value = value_of(argument);
    const std::string flag = name_of(argument) + value;
    const bool is_switch = argument.getOption().getKind() == llvm::opt::Option::FlagClass;
    if (is_any(argument, {ids::OPT_o})) {
      result_.object = absolute_path(value, directory_);
    } else if (is_any(argument, {ids::OPT_x})) {
      runs_cxx_ = value.starts_with("c++");
    } else if (is_any(argument, {ids::OPT_UNKNOWN})) {
      if (any_glob_matches({"-f*", "-m*"}, value) && !any_glob_matches(kNeedlessSwitches, value))
        result_.left_out.push_back(value);
    } else if (is_any(argument, {ids::OPT_target}) ? !value.starts_with("x86_64")
                                                   : any_glob_matches(kOtherTargets, flag)) {
      result_.left_out.push_back(flag);
    } else if (is_switch ? is_language_switch(argument) && !any_glob_matches(kNeedlessSwitches, flag)
                         : any_glob_matches(kValuesThatMatter, flag)) {
      add(flag);
      to_try_.push_back(flag);
    }
  }

  static bool is_language_switch(const Arg& argument) {
    return is_any(argument, {ids::OPT_f_Group, ids::OPT_m_Group, ids::OPT_fno_unsigned_char}) &&
           !is_any(argument, {ids::OPT_clang_ignored_f_Group, ids::OPT_clang_ignored_m_Group});
  }

  void add(std::string flag) { result_.flags.push_back(std::move(flag)); }

  const std::string& directory_;
  ProjectFlags result_;
  Words passed_on_;
  Words to_try_;
  bool runs_cxx_ = false;  // Also on a file that ends in .c.
};

}  // namespace

ProjectFlags project_flags(const Words& command, const std::string& directory) {
  return CommandReader(directory).read(command);
}

Words remove_gcc_flags(Words& flags) {
  Words unknown;
  const llvm::opt::InputArgList arguments = parse_words(flags);
  for (const Arg* argument : arguments.filtered(ids::OPT_UNKNOWN)) {
    if (any_glob_matches({"-f*", "-m*"}, argument->getValue())) unknown.emplace_back(argument->getValue());
  }
  for (const std::string& flag : unknown) std::erase(flags, flag);
  return unknown;
}

}  // namespace heddle
