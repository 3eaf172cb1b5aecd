// A class that is ready to be called: its model, its contract and the workers of its harness.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "classes/contract.h"
#include "classes/examples.h"
#include "classes/serial_cache.h"
#include "explore/explorer.h"
#include "explore/schedule.h"
#include "frontend/frontend.h"
#include "scenario/encoding.h"
#include "scenario/teardown.h"

namespace heddle {

Subject subject_of(const ClassRecipe& recipe);

// Tasks may use the const members. The others are for the time between batches.
class ClassUnderTest {
 public:
  // Builds the harness, which counts as compilation, and learns the protocol. Throws Error.
  ClassUnderTest(ClassRecipe recipe, const SearchOptions& options, Budget& budget);
  ClassUnderTest(const ClassUnderTest&) = delete;
  ClassUnderTest& operator=(const ClassUnderTest&) = delete;

  const ClassRecipe& recipe() const { return recipe_; }
  const SearchOptions& options() const { return options_; }
  const Harness& harness() const { return harness_; }
  const ClassModel& model() const { return harness_.model; }
  const std::vector<std::string>& warnings() const { return harness_.warnings; }
  const Contract& contract() const { return contract_; }
  Contract& contract() { return contract_; }
  const Examples& examples() const { return examples_; }
  const SiteTable& sites() const { return explorer_.sites(); }
  const Explorer& explorer() const { return explorer_; }
  Explorer& explorer() { return explorer_; }

  // By signature_of.
  bool has_reported_race(const std::string& signature) const { return reported_races_.contains(signature); }
  void add_reported_race(std::string signature) { reported_races_.insert(std::move(signature)); }

  // Explorer::plan with the points found so far, and with limits so small that a call that spins or exhausts
  // memory is cheap.
  Plan plan(uint64_t index) const;
  // True if any was new.
  bool learn_points(const std::vector<SiteIdentity>& points) { return add_points(points_, points); }
  // For a class whose ordinary calls run into the limits. False if they are as high as they go.
  bool raise_limits();
  // For one whose calls are long, and neither spin nor fill the memory.
  void allow_events(uint64_t events) { least_event_limit_ = std::max(least_event_limit_, events); }

  const SerialCache& serial_cache() const { return serial_cache_; }
  // Between batches.
  void learn_serial_runs(SerialCache::Entry entry) { serial_cache_.add(std::move(entry)); }

 private:
  ClassRecipe recipe_;
  SearchOptions options_;
  Harness harness_;
  Contract contract_;
  Explorer explorer_;
  Examples examples_;
  std::vector<SiteIdentity> points_;
  std::set<std::string> reported_races_;
  SerialCache serial_cache_;
  uint32_t limit_scale_ = 1;
  uint64_t least_event_limit_ = 0;
};

}  // namespace heddle
