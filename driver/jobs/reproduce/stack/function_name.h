// Function names reduced to what all compilers, libraries and debuggers agree on.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace heddle {

// Without return type, template arguments, parameters, ABI tags, and inline or anonymous namespaces.
struct FunctionName {
  std::vector<std::string> parts;  // {"lib", "Queue", "pop"}
  bool lambda = false;             // A lambda or local class inside that function.
  std::string written_scope;       // "lib::Queue<int>", if that is a template.

  bool empty() const { return parts.empty(); }
  bool is_standard() const;      // By its namespace or its underscores, it is the implementation's.
  bool is_users_member() const;  // Of another class or namespace.
  std::string text() const;
  std::string scope() const;  // "lib::Queue"
  // written_scope without the spellings of one library or compiler. Empty unless it holds nothing but names,
  // numbers and the punctuation of types, so that it can go into source code.
  std::string instance() const;
  bool operator==(const FunctionName& other) const { return parts == other.parts && lambda == other.lambda; }
};

// The name, mangled or not, with which the text starts. What follows the name is ignored.
FunctionName parse_function_name(std::string_view text);

// Tools drop outer scopes, so the names agree if one ends with the other.
bool same_function(const FunctionName& pasted, const FunctionName& known);

}  // namespace heddle
