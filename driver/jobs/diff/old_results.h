// What finished searches of the old version gave, kept beside its harness for the next run against it.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "jobs/diff/behaviours.h"

namespace heddle {

class OldResults {
 public:
  explicit OldResults(const Versions& versions);

  // They come without their executions. Tasks may ask.
  std::optional<Behaviours> find(const Scenario& scenario) const;
  void add(const Scenario& scenario, const Behaviours& behaviours);
  void save() const;

 private:
  struct Entry {
    uint64_t test = 0;
    std::vector<Behaviour> behaviours;

    void fields(auto& visit) { visit(test, behaviours); }
  };

  uint64_t key_of(const Scenario& scenario) const;

  const Versions& versions_;
  std::string path_;  // Empty if nothing is kept.
  std::map<uint64_t, std::vector<Behaviour>> results_;
};

}  // namespace heddle
