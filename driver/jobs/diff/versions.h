// Two versions of one class, and what they have in common.
#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "classes/examine.h"
#include "jobs/changes/fault_matching.h"
#include "jobs/diff/checkout.h"
#include "jobs/diff/code_hash.h"
#include "jobs/diff/method_matching.h"

namespace heddle {

using Operations = std::set<uint32_t>;

struct ApiChange {
  Both<Operations> changed;
  Both<Operations> unmatched;  // Those that were removed, and those that were added.
  bool affects_all = false;    // What sets the state up has changed, so any method may behave differently.

  bool needs_search() const {
    return affects_all || !changed[Version::New].empty() || !unmatched[Version::New].empty();
  }
  bool includes(Version version, uint32_t operation) const {
    return changed[version].contains(operation) || unmatched[version].contains(operation);
  }
};

// Where both versions come from.
struct Origins {
  Both<Checkout> checkouts;
  std::string database;            // As -p names it.
  Both<std::string> headers = {};  // Only if it has been renamed.
};

class Versions {
 public:
  // Builds both at once. An Error says which version it is about.
  Versions(Both<ClassRecipe> recipes, Origins origins, const SearchOptions& options, Budget& budget);

  ClassUnderTest& operator[](Version version) { return *subjects_[version]; }
  const ClassUnderTest& operator[](Version version) const { return *subjects_[version]; }
  const Both<Checkout>& checkouts() const { return origins_.checkouts; }
  const Origins& origins() const { return origins_; }
  // With the version's own paths. Empty without -p.
  const std::string& database(Version version) const { return databases_[version]; }
  const CodeHashes& code(Version version) const { return code_[version]; }
  const Counterparts& counterparts(Version version) const { return counterparts_[version]; }
  const SiteMatching& matching() const { return *matching_; }
  const FaultMatching& faults() const { return *faults_; }
  Budget& budget() const { return subjects_[Version::New]->explorer().budget(); }
  const ApiChange& change() const { return change_; }

  // The same test for each; none if the other version cannot make one of its calls.
  std::optional<Both<Scenario>> for_both(Version version, const Scenario& scenario) const;

  // As rules_of, but without the results that are known to depend on addresses.
  TestRules rules_of(Version version, const Scenario& scenario) const;
  // Finds those of a test, which takes several serial runs. False if it knew them all. Between batches.
  bool learn_address_dependence(const Both<Scenario>& scenarios);

 private:
  void match_operations();

  Origins origins_;
  Both<std::string> databases_;
  Both<std::unique_ptr<ClassUnderTest>> subjects_;
  Both<CodeHashes> code_;
  Both<Counterparts> counterparts_;
  Both<ClassModel> readers_;  // Each model under the other version's signatures, to load that one's tests.
  std::unique_ptr<SiteMatching> matching_;
  std::unique_ptr<FaultMatching> faults_;
  ApiChange change_;
  Both<Operations> address_dependent_;
};

// False for a constructor, a destructor, or a method that only sets up.
bool runs_in_threads(const ClassUnderTest& subject, uint32_t operation);
// It runs no code of the class, and so is no part of a change.
bool is_observation(const Operation& operation);

}  // namespace heddle
