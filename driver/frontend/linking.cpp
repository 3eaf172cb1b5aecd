// The link, and what it shows: methods that nothing defines, and methods that only a library does.

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "compiler/flags.h"
#include "compiler/installation.h"
#include "frontend/build.h"
#include "frontend/harness_source.h"
#include "frontend/pruning.h"
#include "frontend/symbols.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Demangle/Demangle.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace heddle {
namespace {

constexpr const char* kRebuildAdvice =
    "Give its sources or -p BUILD-DIR, or build the library with heddle-c++.";

// The system's libraries are too many and too large to read on every run.
bool is_own_input(const std::string& file) {
  const std::string path = absolute_path(file);
  return !path.starts_with("/usr/lib") && !path.starts_with("/lib");
}

// What follows each -L, or each -l.
Words values_of(std::string_view option, const Words& flags) {
  Words values;
  for (size_t i = 0; i < flags.size(); ++i) {
    if (flags[i].starts_with(option))
      values.push_back(flags[i] == option && i + 1 < flags.size() ? flags[++i]
                                                                  : flags[i].substr(option.size()));
  }
  return values;
}

// So that the harness finds the libraries that it was linked with.
Words run_paths(const Words& flags) {
  Words folders = values_of("-L", flags);
  for (const std::string& flag : flags) {
    if (!flag.starts_with('-') && flag.find(".so") != std::string::npos)
      folders.push_back(parent_folder(absolute_path(flag)));
  }
  Words paths;
  for (const std::string& folder : folders)
    paths = paths + Words{"-Xlinker", "-rpath=" + absolute_path(folder)};
  return paths;
}

}  // namespace

std::vector<std::string> Build::objects() const {
  Words objects = {entry_.path("harness.o")};
  for (const Unit& unit : units_) objects.push_back(unit.compiled.get().path);
  return objects;
}

Build::Linked Build::link() {
  const std::string program = entry_.path("harness");
  Words own = user_flags().for_link();
  // A schedule may name the database, which therefore must not choose the libraries that are loaded.
  for (const std::string& flag : database_flags_) {
    const auto found = std::ranges::find(own, flag);
    if ((flag.starts_with("--sysroot=") || flag.starts_with("-isysroot")) && found != own.end())
      own.erase(found);
  }
  // LLD would fill in each % of its output's path, so it reaches the folder through an inherited descriptor.
  const int folder = open(entry_.path("").c_str(), O_PATH);
  const auto close_folder = llvm::make_scope_exit([folder] { close(folder); });
  // A source may have a main of its own, and the harness's comes first.
  Words command = Words{"-fuse-ld=lld",
                        "-Qunused-arguments",
                        "-Wl,--gc-sections,--allow-multiple-definition,--no-demangle,--error-limit=0",
                        "-Xlinker",
                        "--dependency-file=" + program + ".d",
                        "-o",
                        concat("/proc/self/fd/", folder, "/harness")} +
                  link_flags() + objects() +
                  Words{(installation().resource_dir / "libheddle_harness.a").string()} + own +
                  run_paths(own);
  std::set<std::string> traced = reading_.declared_methods;
  for (const auto& [signature, symbol] : reading_.symbols) traced.insert(symbol);
  for (const std::string& symbol : traced) command.push_back("-Wl,--trace-symbol=" + symbol);

  Linked linked{run_clang(command, program + ".log"), {}, {}};
  std::set<std::string> seen_by_pass;
  const Words own_objects = objects();
  for (const llvm::StringRef line : lines_of(linked.result.output)) {
    if (line.contains("error: undefined ") && line.contains("symbol: "))
      linked.undefined.insert(line.rsplit(' ').second.str());
    const auto [place, symbol] = line.split(" definition of ");
    if (symbol.empty() || place.ends_with("lazy")) continue;
    llvm::StringRef file = place.rsplit(':').first;
    if (file.ends_with(")")) file = file.rsplit('(').first;  // A member of an archive.
    if (llvm::is_contained(own_objects, file) || is_instrumented(file.str())) {
      seen_by_pass.insert(symbol.str());
    } else {
      linked.in_libraries[symbol.str()] = file_name(file.str());
    }
  }
  std::erase_if(linked.in_libraries, [&](const auto& entry) { return seen_by_pass.contains(entry.first); });
  if (!linked.result.succeeded && linked.undefined.empty())
    throw Error("the harness does not link:\n" + first_errors(linked.result.output));
  return linked;
}

bool Build::take_needed_units(std::vector<Unit> candidates, const std::set<std::string>& symbols) {
  std::set<std::string> wanted = symbols;
  for (Unit& unit : candidates) {
    supply_headers(unit);
    const auto& [result, path, dependencies, gcc_only] = unit.compiled.get();
    const std::set<std::string> defined = result.succeeded ? defined_symbols(path) : std::set<std::string>();
    if (std::erase_if(wanted, [&](const std::string& symbol) { return defined.contains(symbol); }) > 0) {
      units_.push_back(std::move(unit));
      continue;
    }
    for (const std::set<std::string>* files : {&dependencies.files, &dependencies.searched})
      dependencies_.searched.insert(files->begin(), files->end());
    if (result.succeeded) {
      spare_units_.push_back(std::move(unit));
    } else {
      reading_.warnings.push_back(
          concat(display_path(unit.source), " does not compile with Clang:\n", first_errors(result.output)));
    }
  }
  return wanted.size() < symbols.size();
}

bool Build::add_project_sources(const std::set<std::string>& symbols) {
  if (!database_ || symbols.empty()) return false;
  // One that was compiled in vain before may be needed now.
  if (take_needed_units(std::exchange(spare_units_, {}), symbols)) return true;
  for (const Likelihood likelihood : {Likelihood::Indexed, Likelihood::Defines, Likelihood::Mentions}) {
    std::vector<Unit> candidates;
    for (const ProjectSource& source : database_->sources_defining(symbols, likelihood)) {
      if (!tried_sources_.contains(source.path)) candidates.push_back(start_unit(source.path, source.flags));
    }
    if (take_needed_units(std::move(candidates), symbols)) return true;
  }
  return false;
}

void Build::drop_undefined(const Linked& linked) {
  std::map<std::string, std::string> signatures;  // By thunk.
  std::set<std::string> compiled;
  for (const Operation& operation : reading_.model.operations) {
    if (!compiled.insert(operation.signature).second) continue;
    signatures[thunk_name(operation.thunk)] = operation.signature;
    if (reading_.model.has_reference) signatures[thunk_name(operation.reference_thunk)] = operation.signature;
  }
  std::set<std::string> thunks;
  for (const auto& [thunk, signature] : signatures) thunks.insert(thunk);
  const std::map<std::string, std::string> reached = reached_targets(objects(), thunks, linked.undefined);

  const auto fail = [&](const std::string& symbol) {
    const size_t others = linked.undefined.size() - 1;
    throw Error(concat(
        "nothing defines ", llvm::demangle(symbol),
        others == 0 ? "" : concat(" and ", counted(others, "other symbol")), ", which ", reading_.model.name,
        " needs.\nName the sources after the header, give -p BUILD-DIR, or add the library after --.",
        reading_.warnings.empty() ? "" : "\n", join(reading_.warnings, "\n")));
  };
  if (reached.empty()) fail(*linked.undefined.begin());
  for (const auto& [thunk, symbol] : reached) {
    if (compiled.erase(signatures[thunk]) == 0) continue;
    const std::optional<uint32_t> index = reading_.model.find(signatures[thunk]);
    if (index && reading_.model.operations[*index].destroys_object()) fail(symbol);
    drop_operation(reading_.model, signatures[thunk],
                   concat("nothing defines ", llvm::demangle(symbol), "; add its source or its library"));
  }
  drop_orphans(reading_.model);
  if (lacks_constructor(reading_.model) || reading_.model.methods().empty()) fail(reached.begin()->second);
}

// No hook runs in such code, so a search of it would prove nothing. The thunks stay in the table, unused.
void Build::drop_uninstrumented(const Linked& linked) {
  ClassModel& model = reading_.model;
  std::set<std::string> hidden;
  for (const auto& [symbol, library] : linked.in_libraries) {
    if (reading_.declared_methods.contains(symbol)) hidden.insert(symbol);
  }
  std::vector<std::pair<std::string, std::string>> untested;
  for (const uint32_t method : model.methods()) {
    const std::string& signature = model.operations[method].signature;
    const auto found = reading_.symbols.contains(signature)
                           ? linked.in_libraries.find(reading_.symbols[signature])
                           : linked.in_libraries.end();
    if (found == linked.in_libraries.end()) continue;
    hidden.insert(found->first);
    untested.emplace_back(signature, found->second);
  }
  if (hidden.empty()) return;
  for (const auto& [signature, library] : untested)
    drop_operation(model, signature,
                   concat("untested: its code is in ", library, ", which is not instrumented"));
  drop_orphans(model);

  const std::string where = concat(counted(hidden.size(), "method"), " in ",
                                   linked.in_libraries.at(*hidden.begin()), ", which is not instrumented");
  const size_t left = model.methods().size();
  if (left == 0 || (subject_.methods.empty() && hidden.size() >= left))
    throw Error(concat(model.name, " is untested: it has ", where, ".\n", kRebuildAdvice));
  reading_.warnings.push_back(
      concat(model.name, " is partly untested: it has ", where, ". ", kRebuildAdvice));
}

void Build::compile_and_link() {
  for (bool changed = true;;) {
    if (changed) compile_thunks();
    std::ranges::for_each(units_, [&](Unit& unit) { finish_unit(unit); });
    const Linked linked = link();
    std::set<std::string> wanted = linked.undefined;
    for (const auto& [symbol, library] : linked.in_libraries) wanted.insert(symbol);
    changed = !add_project_sources(wanted);
    if (!changed) continue;
    if (database_ && !wanted.empty()) {
      for (const ProjectSource& source : database_->sources())
        dependencies_.searched.insert({source.path, source.object});
    }
    if (!linked.undefined.empty()) {
      drop_undefined(linked);
      continue;
    }
    std::set<std::string> guesses;
    std::erase_if(reading_.model.operations,
                  [&](const Operation& operation) { return !guesses.insert(operation.signature).second; });
    drop_orphans(reading_.model);
    drop_uninstrumented(linked);
    break;
  }
  note_link_dependencies();
}

void Build::note_link_dependencies() {
  std::set<std::string> inputs;
  read_dependencies(entry_.path("harness.d"), inputs);
  for (const std::string& object : objects()) inputs.erase(object);
  for (const std::string& file : inputs) {
    if (!file.starts_with(entry_.path("")))
      (is_own_input(file) ? dependencies_.files : dependencies_.searched).insert(file);
  }
  // A new library would shadow one that is later on the path.
  for (const std::string& folder : values_of("-L", subject_.flags)) {
    for (const std::string& name : values_of("-l", subject_.flags)) {
      const Words files = name.starts_with(':')
                              ? Words{name.substr(1)}
                              : Words{concat("lib", name, ".so"), concat("lib", name, ".a")};
      for (const std::string& file : files) dependencies_.searched.insert(absolute_path(file, folder));
    }
  }
}

}  // namespace heddle
