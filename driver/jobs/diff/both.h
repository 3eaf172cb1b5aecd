// One value for each version.
#pragma once

#include <array>
#include <future>
#include <string>

#include "analysis/site_matching.h"
#include "support/error.h"
#include "support/text.h"

namespace heddle {

inline constexpr std::array<Version, 2> kVersions = {Version::Old, Version::New};

inline std::string name_of(Version version) { return version == Version::Old ? "old" : "new"; }

template <class Value>
struct Both {
  std::array<Value, 2> values = {};

  Value& operator[](Version version) { return values[static_cast<size_t>(version)]; }
  const Value& operator[](Version version) const { return values[static_cast<size_t>(version)]; }
};

// Side by side. An Error says which version it is about.
void for_each_version(const auto& work) {
  const auto labelled = [&](Version version) {
    try {
      work(version);
    } catch (const Error& error) {
      throw Error(concat("in the ", name_of(version), " version: ", error.what()));
    }
  };
  std::future<void> newer = std::async(std::launch::async, labelled, Version::New);
  labelled(Version::Old);
  newer.get();
}

}  // namespace heddle
