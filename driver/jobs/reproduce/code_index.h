// The user's functions in a harness, under the names that pasted stacks are reduced to.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "explore/site_table.h"
#include "jobs/reproduce/stack/crash_report.h"

namespace heddle {

// Overloads and instantiations are one function.
struct KnownFunction {
  FunctionName name;
  std::string file;  // Without its folder.
  std::set<uint32_t> lines;
};

struct CodePlace {
  uint32_t function = 0;  // Index into the CodeIndex.
  uint32_t line = 0;

  bool operator==(const CodePlace&) const = default;
};

using CodePath = std::vector<CodePlace>;  // Innermost first.

class CodeIndex {
 public:
  explicit CodeIndex(const SiteTable& sites);

  const KnownFunction& operator[](uint32_t function) const { return functions_[function]; }

  // The function that a pasted frame is in. None if it is no part of this code.
  std::optional<uint32_t> find(const PastedFrame& frame) const;
  // The user's frames of a stack.
  CodePath path_of(const std::vector<SiteId>& stack) const;

  std::string describe(CodePlace place) const;  // "lib::Log::put at log.cpp:34"

 private:
  std::vector<KnownFunction> functions_;
  std::vector<CodePath> paths_;  // By SiteId.
};

}  // namespace heddle
