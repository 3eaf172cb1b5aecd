// The precompiled header, and what a header needs before it compiles as it was given.

#include <algorithm>
#include <filesystem>

#include "frontend/build.h"
#include "frontend/c_header.h"
#include "frontend/gcc_only.h"
#include "frontend/harness_source.h"
#include "frontend/missing_includes.h"
#include "frontend/source_text.h"
#include "llvm/Support/VirtualFileSystem.h"
#include "scenario/spelling.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace heddle {
namespace {

constexpr const char* kCPrefix = "heddle_c_";

// False if it has them all.
bool add_new(Words& words, const Words& more) {
  const size_t known = words.size();
  for (const std::string& word : more) {
    if (std::ranges::count(words, word) == 0) words.push_back(word);
  }
  return words.size() > known;
}

std::string header_text(const std::string& header, const Words& flags) {
  return source_text(
      header.starts_with('/')
          ? header
          : find_include({header}, "", flags + Words{"-I/usr/local/include", "-I/usr/include"}));
}

// Without a database, the named sources and the headers beside and above the header show how it is included.
std::vector<ProjectSource> neighbours_of(const Subject& subject) {
  constexpr size_t kMostHeaders = 300;
  if (!subject.header.starts_with('/')) return {};
  const std::filesystem::path header(subject.header);
  Words flags = subject.flags;
  for (std::filesystem::path root = header.parent_path(); root.has_relative_path(); root = root.parent_path())
    flags.push_back("-I" + root.string());
  Words files = subject.sources;
  for (const std::filesystem::path& folder : {header.parent_path(), header.parent_path().parent_path()}) {
    std::set<std::string> own;
    std::error_code error;
    for (const std::filesystem::path& file : std::filesystem::directory_iterator(folder, error)) {
      if (file.extension() == header.extension() && file != header) own.insert(file);
    }
    if (own.size() <= kMostHeaders) files.insert(files.end(), own.begin(), own.end());
  }
  std::vector<ProjectSource> neighbours;
  for (const std::string& file : files) neighbours.push_back({file, "", flags});
  return neighbours;
}

}  // namespace

std::string include_of(const std::string& header) {
  if (header.find_first_of("\"\n>") != std::string::npos)
    throw Error(concat("#include cannot name the file ", printable(header)));
  return header.starts_with('/') ? concat('"', header, '"') : concat('<', header, '>');
}

std::string Build::lines_before_header(const std::function<std::string(const std::string&)>& spell) const {
  std::string lines;
  for (const std::string& header : needs_.standard_headers + needs_.project_headers)
    lines += concat("#include ", spell(header), '\n');
  if (!needs_.macro.empty() && !needs_.c_unit) lines += concat("#define ", needs_.macro, '\n');
  return lines;
}

void Build::write_surroundings(ClassModel& model,
                               const std::function<std::string(const std::string&)>& spell) const {
  model.is_c = prelude_.is_c;
  model.before_header.clear();
  model.after_header.clear();
  // They may be C++, which the macros would break.
  for (const std::string& header : needs_.c.system_headers)
    model.before_header += concat("#include <", header, ">\n");
  for (const auto& [word, replacement] : needs_.c.respellings) {
    model.before_header += concat("#define ", word, ' ', replacement, '\n');
    model.after_header += concat("#undef ", word, '\n');
  }
  model.before_header += lines_before_header(spell);
}

// A source that has the macro is the project's own way to build the header.
void Build::find_implementation() {
  const std::string macro = implementation_macro(header_text(subject_.header, subject_.flags));
  const auto has_macro = [&](const std::string& text) { return mentions(text, macro); };
  const auto is_in = [&](const std::string& source) { return has_macro(source_text(source)); };
  const auto sets_macro = [&](const Words& flags) {
    return std::ranges::any_of(flags, [&](const std::string& flag) {
      return flag == macro ||
             ((flag.starts_with("-D") || flag.starts_with("-U")) && has_macro(flag.substr(2)));
    });
  };
  if (macro.empty() || sets_macro(subject_.flags) || std::ranges::any_of(subject_.sources, is_in)) return;
  for (const ProjectSource& source : database_ ? database_->sources() : std::vector<ProjectSource>()) {
    if (!is_in(source.path) && !sets_macro(source.flags)) continue;
    needs_.implementation = source;
    return;
  }
  needs_.macro = macro;
}

CHeader Build::read_as_c() {
  for (;;) {
    CHeader header = read_c_header(
        subject_.header, in_process_command(user_flags().for_c()), entry_.path("probe.c"),
        concat(lines_before_header(include_of), "#include ", include_of(subject_.header), '\n'));
    Words missing = missing_standard_headers(header.errors);
    std::erase_if(missing, [](const std::string& name) { return !name.ends_with(".h"); });
    if (header.errors.empty() || !add_new(needs_.standard_headers, missing)) return header;
  }
}

// Whatever the standard of C++ that the tests are to have.
void Build::choose_language(bool project_is_c) {
  const UserFlags flags = user_flags();
  const auto is_c = [&](const std::string& source) { return flags.is_c(source); };
  const bool sources_are_c = subject_.sources.empty() ? project_is_c || flags.names_c_standard()
                                                      : std::ranges::all_of(subject_.sources, is_c);
  if (!sources_are_c) return;
  if (!flags.names_cxx_standard() && !project_is_c) {
    prelude_.is_c = true;
    return;
  }
  // One that knows of C++ says for itself which functions are C.
  const std::string text = header_text(subject_.header, subject_.flags);
  const auto is_cxx = [](const RawToken& token) { return token.text == "::" || token.text == "public"; };
  prelude_.is_c = subject_.header.ends_with(".h") && std::ranges::none_of(raw_tokens(text), is_cxx);
}

// C++ gets its declarations. A C source of its own gets the definitions, under names that can be linked to.
bool Build::translate_c() {
  if (!subject_.header.ends_with(".h") || std::exchange(needs_.was_read_as_c, true)) return false;
  const Words standard_headers = needs_.standard_headers;
  std::erase_if(needs_.standard_headers, [](const std::string& name) { return !name.ends_with(".h"); });
  CHeader header = read_as_c();
  if (!header.errors.empty()) {
    needs_.standard_headers = standard_headers;
    return false;
  }
  prelude_.is_c = true;
  needs_.c = std::move(header);
  return true;
}

bool Build::compile_bodies_as_c() {
  if (!prelude_.is_c || needs_.c_unit || (needs_.c.declarations.empty() && needs_.macro.empty()) ||
      !needs_.c.is_read)
    return false;
  std::string source =
      concat(lines_before_header(include_of), "#include ", include_of(subject_.header), '\n');
  needs_.c_unit = true;
  if (!needs_.macro.empty()) needs_.c = read_as_c();
  for (const std::string& name : needs_.c.inline_functions) {
    // The declaration makes a definition of a function that is only `inline`.
    source += concat("extern __typeof__(", name, ") ", name, ";\nextern __typeof__(", name, ") ", kCPrefix,
                     name, " __attribute__((alias(\"", name, "\")));\n");
  }
  write_file(entry_.path(kCUnitFile), source);
  llvm::vfs::YAMLVFSWriter overlay;
  overlay.setUseExternalNames(false);
  size_t count = 0;
  for (const auto& [path, text] : needs_.c.declarations) {
    const std::string copy = entry_.path(concat("declarations", ++count, ".h"));
    write_file(copy, text);
    overlay.addFileMapping(path, copy);
    dependencies_.files.insert(copy);
  }
  if (count == 0) return true;
  std::string yaml;
  llvm::raw_string_ostream stream(yaml);
  overlay.write(stream);
  const std::string file = entry_.path("declarations.yaml");
  write_file(file, yaml);
  dependencies_.files.insert(file);
  needs_.header_flags = {"-ivfsoverlay", file};
  return true;
}

void Build::add_flag(const std::string& flag) {
  subject_.flags.push_back(flag);
  for (Unit& unit : units_) {
    unit.compiled.wait();
    unit = start_unit(unit.source, unit.flags);
  }
}

// One step, the least drastic first. False if none is left.
bool Build::meet_need(const std::string& errors) {
  const auto is_blamed = [&](const std::string& header) { return errors.find(header) != std::string::npos; };
  if (std::ranges::any_of(needs_.parameter_headers, is_blamed)) {
    const size_t count = std::exchange(needs_.parameter_headers, {}).size();
    subject_.includes.resize(subject_.includes.size() - count);
    prelude_.includes.resize(prelude_.includes.size() - count);
    return true;
  }
  if (const std::string folder = missing_include_folder(errors, subject_.header);
      !folder.empty() && add_new(needs_.folders, {folder})) {
    add_flag("-I" + folder);
    return true;
  }
  if (add_new(needs_.standard_headers, missing_standard_headers(errors))) return true;
  if (translate_c() || compile_bodies_as_c()) return true;
  if (!std::exchange(needs_.asked_project, true)) {
    needs_.project_headers =
        includes_up_to(subject_.header, database_ ? database_->sources() : neighbours_of(subject_));
    if (!needs_.project_headers.empty()) {
      needs_.was_read_as_c = false;
      return true;
    }
  }
  // Its part for C++ may have templates.
  if (prelude_.is_c && !needs_.c.is_read &&
      mentions(header_text(subject_.header, subject_.flags), "__cplusplus")) {
    prelude_.is_c = false;
    return true;
  }
  return false;
}

ClangResult Build::compile_prelude(const Words& flags) {
  const std::string prelude = entry_.path("prelude.h");
  write_surroundings(prelude_, include_of);
  for (const std::string& name : needs_.c_unit ? needs_.c.inline_functions : Words())
    prelude_.after_header += concat("decltype(", name, ") ", name, " __asm__(\"", kCPrefix, name, "\");\n");
  write_file(prelude, prelude_source(prelude_));
  return run_clang(harness_flags(user_flags().for_cxx() + needs_.header_flags + flags) +
                       Words{"-x", "c++-header", "-fpch-instantiate-templates", "-ferror-limit=0", prelude,
                             "-o", entry_.path("prelude.pch"), "-MD", "-MF", prelude + ".d"},
                   prelude + ".log");
}

void Build::precompile() {
  const std::string prelude = entry_.path("prelude.h");
  ClangResult result = compile_prelude({});
  if (result.output.find(concat("'", subject_.header, "' file not found")) != std::string::npos)
    throw Error(concat(subject_.header, " is not a file, and is not on the include path"));
  while (!result.succeeded && meet_need(result.output)) result = compile_prelude({});
  if (!result.succeeded) {
    // Clang's default is C++17.
    if (!user_flags().names_cxx_standard() && compile_prelude({"-std=gnu++20"}).succeeded) {
      add_flag("-std=gnu++20");
    } else if (!needs_.macro.empty() && !needs_.c_unit) {
      needs_.failed_macro = std::exchange(needs_.macro, "");
      return precompile();
    } else {
      std::string output = result.output;
      if (output.starts_with("In file included from " + prelude)) output.erase(0, output.find('\n') + 1);
      throw Error(concat(display_path(subject_.header), " does not compile:\n", first_errors(output)));
    }
  }
  read_dependencies(prelude + ".d", dependencies_.files);
  start_lookups(prelude, user_flags().for_cxx() + Words{"-x", "c++"});
}

// A template may show only now that it lacks a header, and so may the arguments that it is given.
void Build::read_subject() {
  for (;;) {
    try {
      reading_ = read_class(subject_, reader_command(), entry_.path("probe.cpp"), project_texts());
      return;
    } catch (const Error& error) {
      if (!add_new(needs_.standard_headers, missing_standard_headers(error.what()))) throw;
    }
    precompile();
  }
}

ProjectTexts Build::project_texts() {
  if (!subject_.instantiates_as_project) return nullptr;
  return [this](std::string_view name) {
    Words sources = subject_.sources;
    for (const ProjectSource& source : database_ ? database_->sources() : std::vector<ProjectSource>())
      sources.push_back(source.path);
    Words lists;
    for (const std::string& source : sources) {
      const Words own = written_arguments(source_text(source), name);
      if (!own.empty()) dependencies_.searched.insert(source);
      lists = std::move(lists) + own;
    }
    return lists;
  };
}

void Build::supply_headers(Unit& unit) {
  Words supplied;
  const Words flags = unit.flags;
  while (!unit.compiled.get().result.succeeded &&
         add_new(supplied, missing_standard_headers(unit.compiled.get().result.output))) {
    Words more = flags;
    for (const std::string& header : supplied) more.push_back("-include" + header);
    unit = start_unit(unit.source, more);
  }
  if (!supplied.empty()) unit.note = supplied_headers_note(unit.source, supplied);
}

std::vector<std::string> Build::notes() const {
  Words notes;
  const std::string header = file_name(subject_.header);
  if (chose_arguments(subject_.class_name, reading_.model))
    notes.push_back(concat("Tested as ", reading_.model.name, '.'));
  if (!needs_.macro.empty())
    notes.push_back(
        concat("Defined ", needs_.macro, ", without which ", header, " only declares its functions."));
  if (!needs_.failed_macro.empty())
    notes.push_back(
        concat(header, " has more code under ", needs_.failed_macro, ", which does not compile."));
  for (const std::string& folder : needs_.folders)
    notes.push_back(concat("Added ", display_path(folder), " to the include path."));
  if (!needs_.standard_headers.empty())
    notes.push_back(supplied_headers_note(header, needs_.standard_headers));
  if (!needs_.project_headers.empty()) {
    Words names;
    std::ranges::transform(needs_.project_headers, std::back_inserter(names), file_name);
    notes.push_back(concat("Included ", some_of(names), " before ", header, ", as the project does."));
  }
  for (const std::string& other : needs_.parameter_headers)
    notes.push_back(concat("Included ", file_name(other), " for a class that ", header, " only declares."));
  if (needs_.c_unit) {
    notes.push_back(concat("The functions that ", header,
                           " defines are not valid C++, and were compiled as C. ",
                           "A saved test cannot include it, but its schedule replays."));
  }
  Words left_out = left_out_flags_;
  for (const Unit& unit : units_) {
    if (!unit.note.empty()) notes.push_back(unit.note);
    if (const ProjectSource* source = database_ ? database_->find(unit.source) : nullptr)
      add_new(left_out, source->left_out);
  }
  if (!left_out.empty())
    notes.push_back(concat("Left out the flags that Clang cannot use here: ", join(left_out, " "), '.'));
  if (const std::set<std::string> places = gcc_only_places(); !places.empty())
    notes.push_back(gcc_only_note(places));
  return notes;
}

}  // namespace heddle
