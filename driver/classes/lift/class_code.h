// Tells the class's own functions from those of the test around it.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "explore/site_table.h"
#include "scenario/model.h"

namespace heddle {

class ClassCode {
 public:
  explicit ClassCode(const ClassModel& model);

  // `function` is demangled. A member of the class or of a base, or one of a C library's functions.
  bool is_member(std::string_view function) const { return matches(function, true); }
  // Also what is nested in one, and the members of its handles.
  bool contains(std::string_view function) const { return matches(function, false); }
  // The innermost that it contains, or null.
  const Frame* frame_in(const Stack& stack) const;

 private:
  bool matches(std::string_view function, bool directly) const;

  std::vector<std::vector<std::string>> scopes_;
  std::vector<std::vector<std::string>> handle_scopes_;
  std::set<std::string> functions_;
};

}  // namespace heddle
