// The one definition of "the same fault", for ids, baselines, shrinking and the comparison of two versions.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "config/finding_kind.h"

namespace heddle {

// No part holds a line, a path, a parameter list, a template argument or a value seen at run time. So a fault
// is equal to itself under other seeds, and in a build in which the code around it has been edited.
// diagnose.h makes one from an execution.
struct Fault {
  FindingKind kind = FindingKind::Crash;
  // Sorted. Each is a function, perhaps with its callers and what it touches or waits for: "Queue::pop
  // head_".
  std::vector<std::string> places = {};
  std::string manner = {};  // How it fails: "assertion failed: v != 2", "null pointer", "std::out_of_range".
  std::string variable = {};  // If the places do not name it.
  std::string subject = {};   // The class of a generated test.

  auto operator<=>(const Fault&) const = default;
  void fields(auto& visit) { visit(kind, places, manner, variable, subject); }

  // Whether a smaller test that shows `other` still shows this. A hang may lose threads that were stuck too.
  bool includes(const Fault& other) const;
};

// "crash-5f1c09".
std::string id_of(const Fault& fault);

// Likewise, for a key that is no fault.
std::string make_id(FindingKind kind, const std::vector<std::string>& parts);

// The kind in an id; none if the text does not have the form of one.
std::optional<FindingKind> kind_in_id(std::string_view text);

}  // namespace heddle
