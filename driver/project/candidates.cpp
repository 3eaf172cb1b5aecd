#include "project/candidates.h"

#include <llvm/ADT/STLExtras.h>

#include <filesystem>

#include "config/rules.h"
#include "config/search_options.h"
#include "config/settings.h"
#include "frontend/source_text.h"
#include "project/claims.h"
#include "project/units.h"
#include "support/files.h"
#include "support/text.h"
#include "support/words.h"

namespace heddle {
namespace {

constexpr size_t kMostInstantiations = 2;

std::string name_of_class(const ClassFacts& one) {
  return one.spelling.empty() ? one.key.substr(0, one.key.find('@')) : one.spelling;
}

// The methods of each side that, by the name of the class or the comments of its files, only one thread may
// use.
std::vector<Words> roles_of(const ScanCandidate& candidate) {
  Words producers;
  Words consumers;
  for (const FunctionFacts* function : candidate.interface) {
    if (fits(Rule::HintProducer, function->name)) {
      producers.push_back(function->name);
    } else if (fits(Rule::HintConsumer, function->name) || fits(Rule::OneConsumerPeeks, function->name)) {
      consumers.push_back(function->name);
    }
  }
  if (producers.empty() || consumers.empty()) return {};
  const bool is_in_name = fits(Rule::OneProducer, candidate.name) ||
                          fits(Rule::OneConsumer, candidate.name) || has_word(candidate.name, "mpmc");
  std::set<std::string> files = {candidate.file};
  for (const FunctionFacts* function : candidate.interface) {
    for (const SourceRange& body : function->bodies) files.insert(body.file);
  }
  std::string text = is_in_name ? candidate.name : "";
  for (const std::string& file : files) text += is_in_name ? "" : source_text(file);
  std::vector<Words> roles;
  if (has_phrase(Rule::OneProducer, text)) roles.push_back(producers);
  if (has_phrase(Rule::OneConsumer, text)) roles.push_back(consumers);
  return roles;
}

// Like std::thread, it belongs to whoever has started it.
bool is_thread(const ScanCandidate& candidate) {
  const Words words = words_of(candidate.name);
  return !words.empty() && fits(Rule::LibraryThread, words.back()) &&
         llvm::any_of(candidate.interface, [](const FunctionFacts* one) {
           return llvm::StringRef(one->name).equals_insensitive("join");
         });
}

class CandidateFinder {
 public:
  CandidateFinder(const Project& project, const ProjectIndex& index, Sharing& sharing, const Words& named)
      : project_(project), index_(index), sharing_(sharing), named_(named) {
    for (const auto& [key, function] : index.functions()) {
      if (!function.makes.empty() && !is_source(function.header))
        makers_[function.makes].push_back(&function);
    }
  }

  std::vector<ScanCandidate> find() {
    for (const auto& [key, one] : index_.classes()) add_class(one);
    for (const auto& [header, functions] : sharing_.modules()) add_module(header, functions);
    std::ranges::sort(found_, {}, [](const ScanCandidate& one) { return std::tie(one.name, one.file); });
    mark_parts();
    mark_hidden_behind_main_header();
    for (ScanCandidate& helper : found_) {
      if (!helper.is_internal || is_insisted_on(helper.name)) continue;
      std::set<std::tuple<ptrdiff_t, size_t, size_t>> ranked;
      for (const auto& [number, owner] : llvm::enumerate(found_)) {
        const auto reached = llvm::count_if(
            helper.interface, [&](const auto* function) { return owner.reached.contains(function); });
        if (!owner.is_internal && reached > 0) ranked.emplace(-reached, owner.reached.size(), number);
      }
      for (const auto& [reached, size, number] : ranked) helper.owners.push_back(number);
    }
    return std::move(found_);
  }

 private:
  // A name insists on a class. A glob only narrows the choice.
  bool is_insisted_on(const std::string& name) const {
    return llvm::any_of(named_, [&](const std::string& pattern) {
      const std::string plain = pattern.substr(0, pattern.find('<'));
      return plain.find('*') == std::string::npos && names_class(plain, name);
    });
  }

  bool is_wanted(const std::string& name, const std::string& file, Sign sign) const {
    const bool matches = named_.empty() || llvm::any_of(named_, [&](const std::string& pattern) {
                           return names_class(pattern, name);
                         });
    return is_insisted_on(name) || (matches && sign != Sign::None && project_.is_subject(file));
  }

  bool is_internal(const std::string& name, const std::string& file) const {
    const Words words = words_of(name);
    // As in `ThreadImpl`.
    return project_.is_internal(file) || (words.size() > 1 && words.back() == "impl") ||
           llvm::any_of(llvm::drop_end(split(name, ':')), [](const std::string& scope) {
             return llvm::is_contained(split(row_of(Rule::InternalScope).words, ' '),
                                       llvm::StringRef(scope).trim('_').lower());
           });
  }

  // The one that declares most of a handle's functions.
  static std::string header_of(const std::vector<const FunctionFacts*>& interface) {
    std::map<std::string, size_t> counts;
    for (const FunctionFacts* function : interface) ++counts[function->header];
    return std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; })->first;
  }

  // A header need not compile alone. The smallest file that includes it and does compile is the next best.
  Words headers_for(const std::string& file) const {
    const IndexedFile* best = nullptr;
    bool compiles_alone = false;
    const auto rank = [](const IndexedFile& one) { return std::pair(is_source(one.path), one.reads.size()); };
    for (const IndexedFile& other : index_.files()) {
      if (!other.error.empty() || !other.reads.contains(file) || project_.is_test(other.path)) continue;
      compiles_alone |= other.path == file;
      if (best == nullptr || rank(other) < rank(*best)) best = &other;
    }
    return best == nullptr || compiles_alone ? Words{file} : Words{file, best->path};
  }

  // The project's own choices, those with a real lock first. Then Heddle's guess.
  std::vector<Approach> instantiations_of(const ClassFacts& one, const std::string& header) {
    const auto rank = [&](const Instantiation& instance) {
      size_t locks = instance.locks;
      size_t others = 0;
      for (const std::string& key : instance.classes) {
        const ClassFacts* argument = index_.find_class(key);
        ++(argument != nullptr && sharing_.of_class(*argument) == Sign::Locks ? locks : others);
      }
      return std::tuple(locks == 0, others, instance.spelling.size(), instance.spelling);
    };
    std::vector<Instantiation> instances = one.instantiations;
    // A lock that does nothing says that the instantiation is for one thread.
    std::erase_if(instances, [&](const Instantiation& instance) {
      return llvm::any_of(instance.classes, [&](const std::string& key) {
        const ClassFacts* argument = index_.find_class(key);
        return argument != nullptr && sharing_.of_class(*argument) == Sign::None &&
               sharing_.has_unlock(*argument);
      });
    });
    std::ranges::sort(instances, {}, rank);
    std::vector<Approach> approaches;
    for (const Instantiation& instance : llvm::ArrayRef(instances).take_front(kMostInstantiations)) {
      const std::set<std::string> includes(instance.headers.begin(), instance.headers.end());
      approaches.push_back({header, instance.spelling, {includes.begin(), includes.end()}});
      std::erase(approaches.back().includes, header);
    }
    approaches.push_back({header, one.spelling});
    return approaches;
  }

  // Of the classes that it takes, and that its own header only declares.
  void add_parameter_headers(const ClassFacts& one, std::vector<const FunctionFacts*> functions,
                             Words& includes) const {
    llvm::copy_if(index_.members(one.key), std::back_inserter(functions),
                  [](const auto* member) { return member->is_constructor; });
    for (const FunctionFacts* function : functions) {
      for (const std::string& key : function->incomplete_parameters) {
        const ClassFacts* taken = index_.find_class(key);
        if (taken != nullptr && !taken->file.empty() && taken->file != one.file && !is_source(taken->file) &&
            !project_.is_test(taken->file) &&
            (project_.is_internal(one.file) || !project_.is_internal(taken->file)) &&
            !llvm::is_contained(includes, taken->file))
          includes.push_back(taken->file);
      }
    }
  }

  // A part that does not lock, and that only other candidates ever call, relies on how they call it.
  void mark_parts() {
    std::set<std::string> shared;
    for (const ScanCandidate& candidate : found_) {
      for (const FunctionFacts* function : candidate.interface) shared.insert(function->owner);
    }
    shared.erase("");
    std::map<std::string, std::set<std::string>> users;
    for (const auto& [key, function] : index_.functions()) {
      for (const CallFacts& call : function.calls) {
        const FunctionFacts* callee = index_.function(call.callee);
        if (callee != nullptr && shared.contains(callee->owner) && callee->owner != function.owner)
          users[callee->owner].insert(function.owner);
      }
    }
    const auto is_shared = [&](const std::string& user) { return shared.contains(user); };
    for (ScanCandidate& candidate : found_) {
      const std::set<std::string>& own = users[candidate.interface.front()->owner];
      // In C, where nothing is private.
      const FunctionFacts* first = candidate.interface.front();
      candidate.is_internal |=
          !project_.has_include_folder && candidate.sign == Sign::Delegation && !first->is_member &&
          llvm::any_of(found_, [&](const ScanCandidate& other) {
            return other.sign < Sign::Delegation && other.file != candidate.file &&
                   llvm::any_of(
                       candidate.interface, [&](const auto* one) { return other.reached.contains(one); });
          });
      if (!project_.has_include_folder && (candidate.sign == Sign::Atomics || candidate.sign == Sign::Waits))
        candidate.is_internal |= !own.empty() && llvm::all_of(own, is_shared) && candidate.roles.empty();
    }
  }

  // A library of C that is named after one of its headers offers that one, and those that it includes.
  void mark_hidden_behind_main_header() {
    const std::string name = file_name(project_.root);
    const auto main = llvm::find_if(project_.headers, [&](const std::string& header) {
      const std::string stem = std::filesystem::path(header).stem();
      return name == stem || name == "lib" + stem;
    });
    if (project_.has_include_folder || main == project_.headers.end()) return;
    const std::string text = source_text(*main);
    for (ScanCandidate& candidate : found_) {
      const auto reaches_it = [&](const ScanCandidate& other) {
        return other.file == *main && llvm::any_of(candidate.interface, [&](const auto* one) {
                 return other.reached.contains(one);
               });
      };
      candidate.is_internal |= !candidate.interface.front()->is_member && candidate.file != *main &&
                               text.find(file_name(candidate.file)) == std::string::npos &&
                               llvm::any_of(found_, reaches_it);
    }
  }

  void add_class(const ClassFacts& one) {
    ScanCandidate candidate = {name_of_class(one), one.file, sharing_.of_class(one)};
    candidate.interface = sharing_.interface_of(one);
    if (candidate.interface.empty()) return;
    if (!one.has_methods) candidate.file = header_of(candidate.interface);
    if (!is_wanted(candidate.name, candidate.file, candidate.sign)) return;
    // A private part of another class, or one that nothing shows to synchronise, needs no line of its own.
    const bool is_nested =
        index_.find_class(candidate.name.substr(0, candidate.name.rfind("::"))) != nullptr &&
        candidate.name.find("::") != std::string::npos;
    const bool is_weak = candidate.sign == Sign::Comment || candidate.sign == Sign::Delegation;
    if (!is_insisted_on(candidate.name) &&
        ((one.spelling.empty() && is_nested) || (is_weak && is_internal(candidate.name, candidate.file))))
      return;
    const std::vector<const ClassFacts*> derived = index_.derived(one);
    const std::vector<const FunctionFacts*>& makers = makers_[one.key];
    // Then the classes that implement it are the candidates.
    if (!is_insisted_on(candidate.name) && one.is_abstract && makers.empty() &&
        (!derived.empty() || candidate.sign == Sign::Comment))
      return;
    candidate.is_internal =
        one.spelling.empty() || is_internal(candidate.name, candidate.file) || is_thread(candidate);

    Words includes;
    if (one.is_abstract &&
        llvm::none_of(makers,
                      [&](const auto* maker) { return maker->is_member || maker->header == one.file; }) &&
        !makers.empty())
      includes.push_back(makers.front()->header);
    add_parameter_headers(one, candidate.interface, includes);
    for (const std::string& header : one.spelling.empty() ? Words() : headers_for(candidate.file)) {
      if (one.is_template) {
        for (Approach& approach : instantiations_of(one, header)) {
          llvm::append_range(approach.includes, includes);
          candidate.approaches.push_back(std::move(approach));
        }
      } else {
        candidate.approaches.push_back({header, one.spelling, includes});
      }
    }
    for (const std::string& pattern : named_) {
      if (pattern.find('<') != std::string::npos &&
          names_class(pattern.substr(0, pattern.find('<')), candidate.name))
        candidate.approaches = {{candidate.file, pattern}};
    }

    std::vector<const FunctionFacts*> roots = candidate.interface;
    llvm::append_range(roots, index_.members(one.key));
    // The header alone does not show whether these lock.
    for (const FunctionFacts* function : candidate.interface) {
      if (function->name == "swap" && !sharing_.locks(*function))
        candidate.unlocked.push_back(function->name);
    }
    candidate.roles = roles_of(candidate);
    if (one.is_abstract || !one.has_methods) llvm::append_range(roots, makers);
    for (const ClassFacts* other : one.is_abstract ? derived : index_.bases(one))
      llvm::append_range(roots, index_.members(other->key));
    candidate.reached = index_.reached_from(std::move(roots));
    found_.push_back(std::move(candidate));
  }

  void add_module(const std::string& header, const std::vector<const FunctionFacts*>& functions) {
    ScanCandidate candidate = {file_name(header), header, sharing_.of_module(header)};
    if (!is_wanted(candidate.name, header, candidate.sign)) return;
    for (const FunctionFacts* function : functions) {
      const ClassFacts* owner = index_.find_class(function->owner);
      if (owner != nullptr && !owner->has_methods && !makers_[owner->key].empty()) {
        candidate.excludes.push_back(function->name);
      } else {
        candidate.interface.push_back(function);
      }
    }
    if (candidate.interface.empty()) return;
    candidate.approaches = {{header, candidate.name}};
    candidate.is_internal = llvm::all_of(candidate.interface, [&](const auto* function) {
      return is_internal(function->key.substr(0, function->key.find('@')), header);
    });
    candidate.reached = index_.reached_from(candidate.interface);
    found_.push_back(std::move(candidate));
  }

  const Project& project_;
  const ProjectIndex& index_;
  Sharing& sharing_;
  const Words& named_;
  std::map<std::string, std::vector<const FunctionFacts*>> makers_;
  std::vector<ScanCandidate> found_;
};

}  // namespace

std::vector<ScanCandidate> find_candidates(const Project& project, const ProjectIndex& index,
                                           Sharing& sharing, const std::vector<std::string>& named) {
  return CandidateFinder(project, index, sharing, named).find();
}

std::set<std::string> shared_in_header(const std::string& header, const std::vector<std::string>& sources,
                                       const std::vector<std::string>& flags,
                                       const std::string& build_directory) {
  if (std::error_code error; !std::filesystem::is_regular_file(header, error)) return {};
  const std::string path = absolute_path(header);
  std::vector<ProjectSource> files = {{path, "", {}}};
  if (!build_directory.empty()) {
    const CompileDatabase database(build_directory);
    files.front().flags = database.flags_for(path).flags;
    llvm::append_range(files, database.sources_beside(path));
  }
  for (const std::string& source : sources) files.push_back({absolute_path(source), "", files.front().flags});
  Project project;
  project.flags = expand_response_files(flags);
  project.root = parent_folder(path);
  for (const ProjectSource& file : files) project.root = common_folder(project.root, file.path);
  std::vector<UnitFacts> units;
  read_units(
      project, files, available_cores(), [](const std::string&) {},
      [&](const ProjectSource&, UnitFacts unit) { units.push_back(std::move(unit)); });
  const ProjectIndex index(units);
  Sharing sharing(index);
  std::set<std::string> names;
  for (const auto& [key, one] : index.classes()) {
    if (sharing.of_class(one) != Sign::None) names.insert({name_of_class(one), key});
  }
  if (sharing.of_module(path) != Sign::None) names.insert(file_name(path));
  return names;
}

}  // namespace heddle
