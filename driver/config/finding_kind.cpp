#include "config/finding_kind.h"

#include "config/option.h"

namespace heddle {

const std::vector<std::string>& kind_names() {
  static const std::vector<std::string> names = {"memory-error",
                                                 "crash",
                                                 "deadlock",
                                                 "livelock",
                                                 "assertion",
                                                 "exception",
                                                 "exit",
                                                 "misuse",
                                                 "non-linearizable",
                                                 "difference",
                                                 "sequential-difference",
                                                 "data-race",
                                                 "atomicity"};
  return names;
}

const std::string& name_of(FindingKind kind) { return kind_names()[static_cast<size_t>(kind)]; }

FindingKind parse_finding_kind(const std::string& name) {
  return static_cast<FindingKind>(parse_word(name, kind_names()));
}

}  // namespace heddle
