#include "project/index.h"

#include <llvm/ADT/STLExtras.h>

#include <optional>

#include "frontend/source_text.h"
#include "frontend/symbol_hints.h"
#include "project/units.h"

namespace heddle {
namespace {

// Headers are read in batches, since one that an earlier batch has included needs no turn of its own.
constexpr size_t kHeadersInBatch = 8;

// `items` grows by what `next` gives for each of them, without repeats.
template <class Item>
std::vector<Item> closure_of(std::vector<Item> items, const auto& next) {
  std::set<Item> seen(items.begin(), items.end());
  for (size_t index = 0; index < items.size(); ++index) {
    for (const Item& item : next(*items[index])) {
      if (item != nullptr && seen.insert(item).second) items.push_back(item);
    }
  }
  return items;
}

template <class Value>
const Value& found_or_empty(const std::map<std::string, Value>& map, const std::string& key) {
  static const Value empty;
  const auto found = map.find(key);
  return found == map.end() ? empty : found->second;
}

}  // namespace

ProjectIndex::ProjectIndex(const Project& project, size_t jobs,
                           const std::function<void(const std::string&)>& progress) {
  std::vector<SourceSymbols> hints;
  std::set<std::string> included;
  const auto read = [&](const std::vector<ProjectSource>& files) {
    read_units(project, files, jobs, progress, [&](const ProjectSource& file, UnitFacts unit) {
      add(unit);
      files_.push_back({file.path, {unit.files.begin(), unit.files.end()}, unit.error});
      if (unit.error.empty()) included.insert(unit.files.begin(), unit.files.end());
      if (is_source(file.path)) hints.push_back({file.path, std::move(unit.symbols)});
    });
  };
  read(project.sources);
  std::ranges::sort(hints, {}, [&](const SourceSymbols& one) {
    return std::pair(project.is_test(one.source), one.source);
  });
  const std::optional<CompileDatabase> database =
      project.database.empty() ? std::nullopt : std::optional(CompileDatabase(project.database));
  if (database && !project.sources.empty()) save_symbol_hints(database->file(), hints);

  // Those near the top tend to include the rest.
  Words headers = project.headers;
  std::ranges::sort(headers, {},
                    [](const std::string& header) { return std::pair(llvm::count(header, '/'), header); });
  std::vector<ProjectSource> batch;
  for (const std::string& header : headers) {
    // Whoever includes a single header need not switch its implementation on.
    if (!included.contains(header) || !implementation_macro(source_text(header)).empty())
      batch.push_back({header, "", database ? database->flags_for(header).flags : Words()});
    if (batch.size() == kHeadersInBatch || &header == &headers.back()) read(std::exchange(batch, {}));
  }
  // It does not compile alone, and is not meant to.
  std::erase_if(files_,
                [&](const IndexedFile& file) { return !file.error.empty() && included.contains(file.path); });
  link();
}

ProjectIndex::ProjectIndex(const std::vector<UnitFacts>& units) {
  for (const UnitFacts& unit : units) add(unit);
  link();
}

void ProjectIndex::add(const UnitFacts& unit) {
  for (const FunctionFacts& function : unit.functions) merge_facts(functions_[function.key], function);
  for (const ClassFacts& one : unit.classes) merge_facts(classes_[one.key], one);
}

void ProjectIndex::link() {
  for (const auto& [key, function] : functions_) {
    members_[function.owner].push_back(&function);
    for (const std::string& overridden : function.overrides) overriders_[overridden].push_back(&function);
  }
  for (const auto& [key, one] : classes_) {
    for (const std::string& base : one.bases) derived_[base].push_back(&one);
  }
}

const FunctionFacts* ProjectIndex::function(const std::string& key) const {
  const auto found = functions_.find(key);
  return found == functions_.end() ? nullptr : &found->second;
}

const ClassFacts* ProjectIndex::find_class(const std::string& key) const {
  const auto found = classes_.find(key);
  return found == classes_.end() ? nullptr : &found->second;
}

const std::vector<const FunctionFacts*>& ProjectIndex::members(const std::string& key) const {
  return found_or_empty(members_, key);
}

std::vector<const ClassFacts*> ProjectIndex::bases(const ClassFacts& derived) const {
  const auto all = closure_of<const ClassFacts*>({&derived}, [&](const ClassFacts& one) {
    return llvm::map_range(one.bases, [&](const std::string& key) { return find_class(key); });
  });
  return {all.begin() + 1, all.end()};
}

std::vector<const ClassFacts*> ProjectIndex::derived(const ClassFacts& base) const {
  const auto all = closure_of<const ClassFacts*>(
      {&base}, [&](const ClassFacts& one) { return found_or_empty(derived_, one.key); });
  return {all.begin() + 1, all.end()};
}

std::vector<const FunctionFacts*> ProjectIndex::callees(const CallFacts& call) const {
  const FunctionFacts* named = function(call.callee);
  if (named == nullptr) return {};
  if (!call.is_virtual) return {named};
  return closure_of<const FunctionFacts*>(
      {named}, [&](const FunctionFacts& one) { return found_or_empty(overriders_, one.key); });
}

std::set<const FunctionFacts*> ProjectIndex::reached_from(std::vector<const FunctionFacts*> roots) const {
  const auto all = closure_of(std::move(roots), [&](const FunctionFacts& one) {
    std::vector<const FunctionFacts*> next;
    for (const CallFacts& call : one.calls) llvm::append_range(next, callees(call));
    return next;
  });
  return {all.begin(), all.end()};
}

}  // namespace heddle
