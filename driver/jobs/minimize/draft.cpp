#include "jobs/minimize/draft.h"

#include <numeric>
#include <ranges>
#include <set>
#include <utility>

namespace heddle {
namespace {

constexpr uint32_t kDropped = UINT32_MAX;

void add_objects(const Type& type, const Value& value, std::set<int64_t>& objects) {
  if (type.kind == TypeKind::Object) objects.insert(value.number);
  for (size_t part = 0; part < value.parts.size(); ++part) {
    add_objects(type.forms[value.number].parts[part], value.parts[part], objects);
  }
}

std::set<int64_t> objects_of(const ClassModel& model, const Call& call) {
  const Operation& operation = model.operations[call.operation];
  std::set<int64_t> objects;
  if (operation.kind != OperationKind::Static) objects.insert(call.object);
  for (size_t index = 0; index < call.arguments.size(); ++index) {
    add_objects(operation.parameters[index].type, call.arguments[index], objects);
  }
  return objects;
}

Items flattened(const Arrangement& arrangement) {
  Items all = arrangement.prefix;
  for (const Items& thread : arrangement.threads) all.insert(all.end(), thread.begin(), thread.end());
  all.insert(all.end(), arrangement.suffix.begin(), arrangement.suffix.end());
  return all;
}

void erase_calls(Arrangement& arrangement, const std::set<uint32_t>& calls) {
  const auto is_listed = [&](uint32_t call) { return calls.contains(call); };
  std::erase_if(arrangement.prefix, is_listed);
  std::erase_if(arrangement.suffix, is_listed);
  for (Items& thread : arrangement.threads) std::erase_if(thread, is_listed);
  std::erase_if(arrangement.threads, [](const Items& thread) { return thread.empty(); });
}

std::set<uint32_t> calls_beyond_object_limit(const ClassModel& model, const Draft& draft,
                                             const std::vector<Call>& calls, const Arrangement& arrangement) {
  std::set<uint32_t> beyond;
  if (draft.scenario.objects.size() <= kMaxObjects) return beyond;
  const Items concurrent = flattened({{}, arrangement.threads, {}});
  const std::set<uint32_t> is_concurrent(concurrent.begin(), concurrent.end());
  Items by_time = flattened({arrangement.prefix, {}, arrangement.suffix});
  std::ranges::copy_if(in_order_of_ending(draft), std::back_inserter(by_time),
                       [&](uint32_t call) { return is_concurrent.contains(call); });
  std::set<int64_t> kept;
  for (const uint32_t call : std::views::reverse(by_time)) {
    std::set<int64_t> added = objects_of(model, calls[call]);
    std::erase_if(added, [&](int64_t object) { return kept.contains(object); });
    if (kept.size() + added.size() > kMaxObjects) {
      beyond.insert(call);
    } else {
      kept.merge(added);
    }
  }
  return beyond;
}

Scenario scenario_of(const Scenario& whole, const std::vector<Call>& calls, const Arrangement& arrangement) {
  const auto chosen = [&](const Items& indices) {
    std::vector<Call> part;
    for (const uint32_t index : indices) part.push_back(calls[index]);
    return part;
  };
  Scenario scenario{whole.objects, chosen(arrangement.prefix), {}, chosen(arrangement.suffix)};
  for (const Items& thread : arrangement.threads) scenario.threads.push_back(chosen(thread));
  return scenario;
}

std::set<uint32_t> calls_without_handles(const ClassModel& model, const Scenario& scenario,
                                         const std::vector<Call>& calls, const Items& indices) {
  std::set<uint32_t> lacking;
  if (model.handles.empty()) return lacking;
  const auto sources = bind_handles(model, scenario);
  for (size_t place = 0; place < indices.size(); ++place) {
    const std::vector<uint32_t>& bound = sources[scenario.objects.size() + place];
    const Operation& operation = model.operations[calls[indices[place]].operation];
    for (size_t argument = 0; argument < bound.size(); ++argument) {
      const bool is_handle = operation.parameters[argument].type.kind == TypeKind::Handle;
      if (is_handle && bound[argument] == kUnbound) lacking.insert(indices[place]);
    }
  }
  return lacking;
}

}  // namespace

Arrangement arrangement_of(const Scenario& scenario) {
  auto next = static_cast<uint32_t>(scenario.objects.size());
  const auto numbered = [&next](const std::vector<Call>& calls) {
    Items indices(calls.size());
    std::iota(indices.begin(), indices.end(), next);
    next += calls.size();
    return indices;
  };
  Arrangement arrangement;
  arrangement.prefix = numbered(scenario.prefix);
  for (const std::vector<Call>& thread : scenario.threads) arrangement.threads.push_back(numbered(thread));
  arrangement.suffix = numbered(scenario.suffix);
  return arrangement;
}

Draft rearranged(const ClassModel& model, const Draft& draft, Arrangement arrangement) {
  const std::vector<Call> calls = all_calls(model, draft.scenario);
  Draft result;
  std::set<uint32_t> dropped = calls_beyond_object_limit(model, draft, calls, arrangement);
  do {
    erase_calls(arrangement, dropped);
    result.scenario = scenario_of(draft.scenario, calls, arrangement);
    dropped = calls_without_handles(model, result.scenario, calls, flattened(arrangement));
  } while (!dropped.empty());
  drop_unused_objects(model, result.scenario);

  std::vector<uint32_t> renumbered(calls.size(), kDropped);
  auto next = static_cast<uint32_t>(result.scenario.first_call_of(0));
  for (const uint32_t call : flattened({{}, arrangement.threads, {}})) renumbered[call] = next++;
  for (Footstep footstep : draft.footsteps) {
    footstep.track = renumbered[footstep.track];
    if (footstep.track != kDropped) result.footsteps.push_back(footstep);
  }
  return result;
}

Items in_order_of_ending(const Draft& draft) {
  const Scenario& scenario = draft.scenario;
  // A call that was never reached comes last.
  std::vector<size_t> ends(scenario.first_call_of(scenario.threads.size()), draft.footsteps.size());
  for (size_t index = 0; index < draft.footsteps.size(); ++index) ends[draft.footsteps[index].track] = index;
  Items order = flattened({{}, arrangement_of(scenario).threads, {}});
  std::ranges::sort(order, {}, [&](uint32_t call) { return std::pair(ends[call], call); });
  return order;
}

}  // namespace heddle
