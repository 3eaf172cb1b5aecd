#include "frontend/build.h"

#include <algorithm>
#include <filesystem>

#include "compiler/flags.h"
#include "frontend/constants.h"
#include "frontend/forward_declarations.h"
#include "frontend/harness_source.h"
#include "frontend/project_flags.h"
#include "frontend/pruning.h"
#include "llvm/ADT/STLExtras.h"
#include "support/error.h"
#include "support/files.h"
#include "support/interrupt.h"
#include "support/text.h"

namespace heddle {
namespace {

// The pass inlines and promotes by itself. More would double the time to the first finding.
const Words kCommonFlags = {"-O0", "-ffunction-sections", "-fdata-sections", "-Qunused-arguments"};
// They follow the user's flags. A warning is no concern of a search, nor is one that Clang makes an error.
const Words kQuietFlags = {"-w", "-Wno-everything", "-fno-color-diagnostics"};

// As the user's own code would name it, so that a test builds against any copy of it.
std::string portable_include(const std::string& header, const Words& flags) {
  if (!header.starts_with('/')) return include_of(header);
  std::string name = file_name(header);
  for (size_t i = 0; i < flags.size(); ++i) {
    if (!flags[i].starts_with("-I")) continue;
    const std::string folder =
        absolute_path(flags[i] == "-I" && i + 1 < flags.size() ? flags[i + 1] : flags[i].substr(2));
    const std::filesystem::path relative = std::filesystem::path(header).lexically_relative(folder);
    if (!relative.empty() && *relative.begin() != "..") return concat('"', relative.string(), '"');
  }
  return concat('"', name, '"');
}

}  // namespace

Build::Build(Subject subject, CacheEntry& entry) : subject_(std::move(subject)), entry_(entry) {
  left_out_flags_ = remove_gcc_flags(subject_.flags);
  bool project_is_c = false;
  if (!subject_.build_directory.empty()) {
    database_.emplace(subject_.build_directory);
    CompileDatabase::HeaderFlags chosen = database_->flags_for(subject_.header);
    dependencies_ = {database_->inputs(), std::move(chosen.rivals)};
    database_flags_ = std::move(chosen.flags);
    left_out_flags_ = chosen.left_out + left_out_flags_;
    project_is_c = chosen.is_c;
    subject_.flags = database_flags_ + subject_.flags;
  }
  dependencies_.files.merge(files_named_by(subject_.flags));
  const UserFlags flags = user_flags();
  for (const std::string& source : flags.sources()) {
    std::erase(subject_.flags, source);
    subject_.sources.push_back(absolute_path(source));
  }
  find_implementation();
  choose_language(project_is_c);
  if (!prelude_.is_c && subject_.header.starts_with('/'))
    needs_.parameter_headers = headers_of_parameters(subject_.header);
  std::erase_if(needs_.parameter_headers,
                [&](const std::string& header) { return llvm::is_contained(subject_.includes, header); });
  subject_.includes = subject_.includes + needs_.parameter_headers;
  prelude_.includes = {include_of(subject_.header)};
  for (const std::string& header : subject_.includes) prelude_.includes.push_back(include_of(header));
}

Words Build::harness_flags(const Words& own) const {
  return compile_flags(UnitKind::Harness) + kCommonFlags + own + kQuietFlags;
}

Words Build::in_process_command(const Words& own) const {
  return clang_in_process() + preprocessor_flags() + kCommonFlags + own + kQuietFlags;
}

Words Build::reader_command() const {
  return in_process_command(user_flags().for_cxx()) +
         Words{"-include-pch", entry_.path("prelude.pch"), "-Xclang", "-fno-validate-pch"};
}

void Build::start_lookups(const std::string& source, const Words& own) {
  lookups_.push_back(
      std::async(std::launch::async, preprocessor_lookups, in_process_command(own) + Words{source}));
}

Dependencies Build::dependencies() const {
  Dependencies all = dependencies_;
  for (const std::shared_future<Lookups>& pending : lookups_) {
    const Lookups& lookups = pending.get();
    all.searched.insert(lookups.missing.begin(), lookups.missing.end());
    all.searched.insert(lookups.read.begin(), lookups.read.end());
  }
  if (interrupted()) throw Error("interrupted while building the harness");
  return all;
}

std::set<std::string> Build::gcc_only_places() const {
  std::set<std::string> places = gcc_only_in_units_;
  for (const std::shared_future<Lookups>& pending : lookups_)
    places.insert(pending.get().gcc_only.begin(), pending.get().gcc_only.end());
  return places;
}

Build::Unit Build::start_unit(const std::string& source, const Words& flags) {
  tried_sources_.insert(source);
  // A source of the database has flags of its own. Without the header's, all classes share its object.
  const Words given(subject_.flags.begin() + std::ssize(database_flags_), subject_.flags.end());
  const bool is_listed =
      database_ && database_->find(source) != nullptr && !llvm::is_contained(subject_.sources, source);
  const UserFlags all(is_listed ? flags + given : subject_.flags + flags);
  const Words own = all.for_source(source) + Words{source};
  return {source, flags,
          std::async(std::launch::async, compile_object, harness_flags(own), in_process_command(own))};
}

void Build::finish_unit(Unit& unit) {
  supply_headers(unit);
  const auto& [result, path, dependencies, gcc_only] = unit.compiled.get();
  if (!result.succeeded)
    throw Error(concat(display_path(unit.source), " does not compile:\n", first_errors(result.output)));
  gcc_only_in_units_.insert(gcc_only.begin(), gcc_only.end());
  dependencies_.files.insert(dependencies.files.begin(), dependencies.files.end());
  dependencies_.searched.insert(dependencies.searched.begin(), dependencies.searched.end());
}

void Build::describe_includes() {
  Words includes = {portable_include(subject_.header, subject_.flags)};
  for (const std::string& header : subject_.includes)
    includes.push_back(portable_include(header, subject_.flags));
  reading_.model.includes = includes + reading_.model.includes;
  write_surroundings(reading_.model,
                     [&](const std::string& header) { return portable_include(header, subject_.flags); });
  reading_.model.has_reference = !subject_.reference_class.empty();
}

void Build::check_method_names() const {
  const ClassModel& model = reading_.model;
  Words names;
  Words signatures;
  const auto add = [&](const auto& method) {
    names.push_back(method.name);
    signatures.push_back(method.signature);
  };
  std::ranges::for_each(model.operations, add);
  std::ranges::for_each(model.skipped, add);
  for (const std::string& pattern : subject_.methods) {
    // An unlock is part of the operation of its lock.
    bool known = pattern.find("unlock") != std::string::npos;
    for (size_t i = 0; i < names.size(); ++i)
      known = known || method_matches(pattern, names[i], signatures[i]);
    if (!known)
      throw Error(concat(model.name, " has no public method ", printable(pattern), ". Did you mean ",
                         nearest(pattern, names), "?"));
  }
}

void Build::compile_thunks() {
  const std::string file = entry_.path(kHarnessFile);
  Words command =
      harness_flags(user_flags().for_cxx() + needs_.header_flags) + Words{"-include-pch",
                                                                          entry_.path("prelude.pch"),
                                                                          "-Xclang",
                                                                          "-fno-validate-pch",
                                                                          "-ferror-limit=0",
                                                                          "-ftemplate-backtrace-limit=0",
                                                                          "-fno-caret-diagnostics",
                                                                          "-fno-spell-checking",
                                                                          "-c",
                                                                          file,
                                                                          "-o",
                                                                          entry_.path("harness.o")};
  // Otherwise a field that a failed call leaves unset would differ from one execution to the next.
  if (reading_.shows_fields) command.emplace_back("-ftrivial-auto-var-init=zero");
  // Two guesses at one template may have the same text.
  for (std::pair<std::string, size_t> previous;;) {
    require_callable(reading_.model);
    const HarnessSource source = harness_source(reading_.model, subject_.reference_class);
    const std::pair current(source.text, reading_.model.operations.size());
    if (std::exchange(previous, current) == current)
      throw Error(concat("the harness for ", reading_.model.name, " does not compile:\n",
                         first_errors(read_file(file + ".log"))));
    write_file(file, source.text);
    const ClangResult result = run_clang(command, file + ".log");
    if (result.succeeded) return;
    prune(reading_, blame(result.output, source));
  }
}

Harness Build::harness() {
  for (const std::string& source : subject_.sources) {
    if (source != subject_.header && !tried_sources_.contains(source))
      units_.push_back(start_unit(source, {}));
  }
  if (const std::optional<ProjectSource>& source = needs_.implementation)
    units_.push_back(start_unit(source->path, source->flags));
  precompile();
  if (needs_.c_unit) units_.push_back(start_unit(entry_.path(kCUnitFile), {}));
  read_subject();
  describe_includes();
  check_method_names();
  drop_orphans(reading_.model);
  compile_and_link();

  ClassModel& model = reading_.model;
  std::erase_if(model.skipped, [](const UncalledMethod& method) { return method.name.empty(); });
  Harness harness{.model = {},
                  .program = entry_.path("harness"),
                  .warnings = reading_.warnings,
                  .notes = notes(),
                  .flags = subject_.flags,
                  .sources = {},
                  .source = entry_.path(kHarnessFile),
                  .header_flags = needs_.header_flags};
  for (const std::string& file : reading_.files) {
    if (std::filesystem::is_regular_file(file)) mine_constants(read_file(file), model.constants);
  }
  for (const Unit& unit : units_) {
    mine_constants(read_file(unit.source), model.constants);
    harness.sources.push_back(unit.source);
    std::ranges::copy_if(unit.flags, std::back_inserter(harness.flags), [&](const std::string& flag) {
      return !flag.starts_with("-std=") && std::ranges::find(harness.flags, flag) == harness.flags.end();
    });
  }
  harness.model = std::move(model);
  dependencies_.files.insert({harness.program, harness.source});
  return harness;
}

std::vector<ClassSummary> Build::classes() {
  precompile();
  return read_classes(subject_.header, reader_command(), entry_.path("probe.cpp"), project_texts());
}

}  // namespace heddle
