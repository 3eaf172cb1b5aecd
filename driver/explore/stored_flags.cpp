#include "explore/stored_flags.h"

#include <algorithm>
#include <filesystem>
#include <functional>
#include <span>

#include "support/files.h"
#include "support/text.h"

namespace heddle {
namespace {

constexpr std::string_view kPathFlags[] = {"-I", "-isystem",    "-iquote",    "-idirafter",
                                           "-L", "-Wl,-rpath,", "-Wl,-rpath="};
constexpr std::string_view kLibraryPathFlags[] = {"-L", "-Wl,-rpath,", "-Wl,-rpath="};
constexpr std::string_view kHeaderFlags[] = {"-include", "-imacros"};
constexpr std::string_view kNameFlags[] = {"-D", "-U", "-l"};

std::string_view prefix_among(std::span<const std::string_view> prefixes, std::string_view flag) {
  const auto found =
      std::ranges::find_if(prefixes, [flag](std::string_view prefix) { return flag.starts_with(prefix); });
  return found == prefixes.end() ? "" : *found;
}

bool is_source_input(std::string_view flag) {
  return any_glob_matches({"*.c", "*.cc", "*.cpp", "*.cxx"}, flag);
}

bool is_link_input(std::string_view flag) {
  return (is_source_input(flag) || any_glob_matches({"*.a", "*.o", "*.so", "*.so.*"}, flag)) &&
         !any_glob_matches({"-*", "@*"}, flag);
}

// "-I" "dir" becomes "-Idir", so that no value is ever read as a flag or as a response file.
std::vector<std::string> join_values(const std::vector<std::string>& flags) {
  std::vector<std::string> joined;
  for (size_t index = 0; index < flags.size(); ++index) {
    std::string flag = flags[index];
    const bool takes_value =
        !flag.empty() && (prefix_among(kPathFlags, flag) == flag ||
                          prefix_among(kHeaderFlags, flag) == flag || prefix_among(kNameFlags, flag) == flag);
    if (takes_value && index + 1 < flags.size()) flag += flags[++index];
    joined.push_back(std::move(flag));
  }
  return joined;
}

// `base` is where a relative path starts.
std::string move_path(const std::string& flag, const std::string& base,
                      const std::function<std::string(const std::string&)>& move) {
  if (is_link_input(flag)) return move(flag);
  if (const std::string_view prefix = prefix_among(kPathFlags, flag); !prefix.empty()) {
    const std::string path = flag.substr(prefix.size());
    return path.starts_with("$ORIGIN") ? flag : concat(prefix, move(path));
  }
  if (const std::string_view prefix = prefix_among(kHeaderFlags, flag); !prefix.empty()) {
    const std::string name = flag.substr(prefix.size());
    std::error_code error;
    if (std::filesystem::exists(absolute_path(name, base), error)) return concat(prefix, move(name));
  }
  return flag;
}

bool starts_as_name(std::string_view text) {
  return !text.empty() && (is_name_character(text[0]) || text[0] == '/');
}

// Whoever sent the file cannot have put a library there.
bool is_system_library_path(const std::string& path) {
  return path.find_first_of(",:$") == std::string::npos &&
         any_glob_matches(
             {"/lib/*", "/lib64/*", "/usr/lib/*", "/usr/lib64/*", "/usr/local/lib/*", "/usr/local/lib64/*"},
             path + '/');
}

// Its paths are absolute and normal.
bool is_harmless(const std::string& flag) {
  if (is_link_input(flag)) return is_source_input(flag) || is_system_library_path(flag);
  if (const std::string_view prefix = prefix_among(kLibraryPathFlags, flag); !prefix.empty())
    return is_system_library_path(flag.substr(prefix.size()));
  if (flag.starts_with("-Wl,-rpath") || (flag.starts_with("-l") && flag.find('/') != std::string::npos))
    return false;
  if (!prefix_among(kPathFlags, flag).empty()) return true;
  for (const std::string_view prefix : {prefix_among(kHeaderFlags, flag), prefix_among(kNameFlags, flag)}) {
    if (!prefix.empty()) return starts_as_name(flag.substr(prefix.size()));
  }
  if (any_glob_matches(
          {"-Wl,--as-needed", "-Wl,--no-as-needed", "-Wl,--start-group", "-Wl,--end-group",
           "-Wl,--whole-archive", "-Wl,--no-whole-archive", "-fuse-ld=lld", "-fuse-ld=bfd", "-fuse-ld=gold"},
          flag)) {
    return true;
  }
  if (flag.find_first_of("/,@ ") != std::string::npos ||
      any_glob_matches({"*plugin*", "-mllvm*", "-mmlir*", "-gcc*", "-gen*", "-module*"}, flag))
    return false;
  if (flag.find('=') == std::string::npos) {
    return any_glob_matches({"-f*", "-m*", "-W*", "-O*", "-g*", "-w", "-pthread", "-pedantic*", "-pipe",
                             "-rdynamic", "-nostdinc*"},
                            flag);
  }
  return any_glob_matches({"-std=*",
                           "--std=*",
                           "-stdlib=*",
                           "-W*",
                           "-march=*",
                           "-mtune=*",
                           "-mfpmath=*",
                           "-fvisibility=*",
                           "-ftemplate-*",
                           "-fconstexpr-*",
                           "-fbracket-depth=*",
                           "-fdiagnostics-color=*",
                           "-ferror-limit=*",
                           "-fmessage-length=*",
                           "-ffp-*",
                           "-fcf-protection=*",
                           "-ftls-model=*",
                           "-ftrivial-auto-var-init=*",
                           "-flto=*",
                           "-fno-*"},
                          flag);
}

}  // namespace

std::vector<std::string> store_flags(const std::vector<std::string>& flags, const std::string& folder) {
  std::vector<std::string> stored = join_values(flags);
  for (std::string& flag : stored) {
    flag = move_path(flag, "", [&](const std::string& path) { return portable_path(path, folder); });
  }
  return stored;
}

LoadedFlags load_flags(const std::vector<std::string>& stored, const std::string& folder) {
  LoadedFlags flags;
  for (const std::string& flag : join_values(stored)) {
    const std::string moved =
        move_path(flag, folder, [&](const std::string& path) { return absolute_path(path, folder); });
    const std::string_view header_flag = prefix_among(kHeaderFlags, moved);
    if (!is_harmless(moved) || moved.find('\0') != std::string::npos) {
      flags.refused.push_back(move_path(moved, "", [](const std::string& path) {
        const std::string shown = display_path(path);
        return shown.find_first_of("-@") == 0 ? "./" + shown : shown;
      }));
    } else if (header_flag.empty()) {
      flags.accepted.push_back(moved);
    } else {
      flags.accepted.emplace_back(header_flag);
      flags.accepted.push_back(moved.substr(header_flag.size()));
    }
  }
  return flags;
}

std::string flags_to_repeat(const std::vector<std::string>& flags) {
  std::string text;
  for (const std::string& flag : load_flags(flags, "").refused) text += concat(' ', shell_quote(flag));
  return text.empty() ? "" : " --" + text;
}

}  // namespace heddle
