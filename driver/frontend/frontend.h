// From a header and the name of a class to a harness, and the model by which to call it.
#pragma once

#include <string>
#include <vector>

#include "scenario/model.h"

namespace heddle {

// C++ expressions to pass in place of generated values.
struct ArgumentExpressions {
  // A type (`Socket`), a parameter's name (`port`), or that of one method's (`connect.port`).
  std::string target;
  std::vector<std::string> expressions;

  void fields(auto& visit) { visit(target, expressions); }
};

// Relative paths start at the working directory.
struct Subject {
  std::string header;  // A path, or a name on the include path.
  std::vector<std::string> sources;
  std::string class_name;               // The name of the header's file means its free functions: a module.
  std::vector<std::string> flags;       // For Clang, linker flags included.
  std::string build_directory;          // -p
  std::vector<std::string> constructs;  // --construct
  std::vector<std::string> methods;     // --method
  std::vector<std::string> excludes;    // --exclude
  std::vector<ArgumentExpressions> arguments;
  std::string invariant;              // A C++ expression about `self`.
  std::string reference_class;        // Sequential, with the same methods.
  std::vector<std::string> includes;  // More headers, for the three above.
  std::vector<std::string> no_rules;  // --no-rule
  bool reads_private_members = false;
  bool instantiates_as_project = true;

  void fields(auto& visit) {
    visit(header, sources, class_name, flags, build_directory, constructs, methods, excludes, arguments,
          invariant, reference_class, includes, no_rules, reads_private_members, instantiates_as_project);
  }
};

// Sites in a file of this name, or in harness_support.h, are the harness's own.
inline constexpr const char* kHarnessFile = "heddle-harness.cpp";

struct Harness {
  ClassModel model;
  std::string program;  // In the cache. A worker, as protocol.h describes.
  double build_seconds = 0;
  bool cached = false;
  std::vector<std::string> warnings;    // For the user to see.
  std::vector<std::string> notes = {};  // For the summary: what the build added or left out.

  // With these in place of the Subject's, the same harness builds without its build_directory.
  std::vector<std::string> flags;
  std::vector<std::string> sources;
  std::string source;                          // The generated one, which compiles on its own.
  std::vector<std::string> header_flags = {};  // Further flags, for that one alone.

  void fields(auto& visit) { visit(model, program, warnings, notes, flags, sources, source, header_flags); }
};

// Whether the class is a template that was named without its arguments.
inline bool chose_arguments(const std::string& given, const ClassModel& model) {
  return model.name.ends_with('>') && !given.ends_with('>');
}

// Throws Error, with Clang's diagnostics where they are the cause, if no method can be called.
Harness build_harness(const Subject& subject);

// Compiles the harness and each of its sources to bitcode, without instrumentation or optimisation and with
// __LINE__ and __FILE__ blanked, for comparing two versions. Returns the files, which are in the cache.
std::vector<std::string> emit_harness_ir(const Harness& harness);

struct ClassSummary {
  std::string name;           // Qualified. A class template has arguments: `lib::Queue<int>`.
  bool synchronises = false;  // It holds a mutex or an atomic, or a base or a member does.
  bool is_included = false;   // Another header defines it. `synchronises` is not worked out then.
  bool is_module = false;     // It stands for the free functions of the header.

  void fields(auto& visit) { visit(name, synchronises, is_included, is_module); }
};

// The classes that the header defines or includes, in order. Subject::class_name is not used. Cached too.
std::vector<ClassSummary> list_classes(const Subject& subject);

}  // namespace heddle
