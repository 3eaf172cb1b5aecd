#include "project/facts.h"

#include <algorithm>
#include <functional>
#include <tuple>

#include "frontend/clang_runner.h"

namespace heddle {
namespace {

template <class Item, class Key = std::identity>
void add_new(std::vector<Item>& known, const std::vector<Item>& more, Key key = {}) {
  for (const Item& item : more) {
    if (std::ranges::find(known, std::invoke(key, item), key) == known.end()) known.push_back(item);
  }
}

void fill(std::string& known, const std::string& more) {
  if (known.empty()) known = more;
}

}  // namespace

void merge_facts(FunctionFacts& known, const FunctionFacts& more) {
  if (known.key.empty()) known = more;
  // Only the header's prototype is sure to spell a handle as users do.
  if (is_source(known.header) && !is_source(more.header)) {
    known.header = more.header;
    known.owner = more.owner;
  }
  fill(known.owner, more.owner);
  fill(known.makes, more.makes);
  known.is_static &= more.is_static;
  known.starts_threads |= more.starts_threads;
  known.effects.add(more.effects);
  add_new(known.bodies, more.bodies,
          [](const SourceRange& body) { return std::tie(body.first_line, body.file); });
  add_new(known.incomplete_parameters, more.incomplete_parameters);
  add_new(known.overrides, more.overrides);
  if (known.calls != more.calls) add_new(known.calls, more.calls);
}

void merge_facts(ClassFacts& known, const ClassFacts& more) {
  fill(known.key, more.key);
  fill(known.spelling, more.spelling);
  fill(known.file, more.file);
  known.is_template |= more.is_template;
  known.is_abstract |= more.is_abstract;
  known.has_methods |= more.has_methods;
  known.claim = std::max(known.claim, more.claim);
  add_new(known.bases, more.bases);
  add_new(known.methods, more.methods);
  add_new(known.instantiations, more.instantiations, &Instantiation::spelling);
}

}  // namespace heddle
