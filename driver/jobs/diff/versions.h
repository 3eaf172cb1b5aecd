// Two versions of one class, and what they have in common.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "analysis/site_matching.h"
#include "jobs/common/class_under_test.h"

namespace heddle {

inline constexpr std::array<Version, 2> kVersions = {Version::Old, Version::New};

inline Version other_than(Version version) { return version == Version::Old ? Version::New : Version::Old; }
inline std::string name_of(Version version) { return version == Version::Old ? "old" : "new"; }

template <class Value>
struct Both {
  std::array<Value, 2> values = {};

  Value& operator[](Version version) { return values[static_cast<size_t>(version)]; }
  const Value& operator[](Version version) const { return values[static_cast<size_t>(version)]; }
};

// Signatures.
struct ApiChange {
  std::vector<std::string> added;
  std::vector<std::string> removed;
  std::vector<std::string> changed;
  bool affects_all = false;  // What sets the state up has changed, so any method may behave differently.
};

class Versions {
 public:
  // Builds both at once. An Error says which version it is about.
  Versions(const Both<ClassRecipe>& recipes, Both<std::string> folders, const SearchOptions& options,
           Budget& budget);

  ClassUnderTest& operator[](Version version) { return *subjects_[version]; }
  const ClassUnderTest& operator[](Version version) const { return *subjects_[version]; }
  const std::string& folder(Version version) const { return folders_[version]; }

  // The same test for each; none if the other version lacks one of its calls.
  std::optional<Both<Scenario>> for_both(Version version, const Scenario& scenario) const;
  // Takes as long as a compilation.
  ApiChange api_change() const;
  std::set<uint32_t> operations(Version version, const std::vector<std::string>& signatures) const;

 private:
  Both<std::string> folders_;
  Both<std::unique_ptr<ClassUnderTest>> subjects_;
};

}  // namespace heddle
