// Demangled function names, cut down for people.
#pragma once

#include <string>
#include <string_view>

namespace heddle {

std::string demangle(std::string_view linkage_name);

// "bool lib::Queue<int>::push<int&>(int&) const" gives "lib::Queue::push".
std::string qualified_name(std::string_view function);
// The same gives "push".
std::string unqualified_name(std::string_view function);
// The same gives "lib::Queue<int>::push<int&>"; long template arguments become "<…>".
std::string short_name(std::string_view function);

}  // namespace heddle
