// What one translation unit says about a project's functions and classes.
//
// Both go by a key: the qualified name without template arguments or parameters. So overloads and
// instantiations are one function. The key of a function with internal linkage ends in its file.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "frontend/lookups.h"
#include "scenario/model.h"

namespace heddle {

// Whose state an expression leads to. `Self` is `this`, or a free function's first object parameter.
enum class Root : uint8_t { Other, Self, Global };

using EffectSet = uint8_t;
inline constexpr EffectSet kLocks = 1;
inline constexpr EffectSet kUnlocks = 2;
inline constexpr EffectSet kWaits = 4;  // Or notifies.
inline constexpr EffectSet kAtomics = 8;
inline constexpr EffectSet kThreads = 16;
inline constexpr EffectSet kWrites = 32;  // To plain memory.
inline constexpr EffectSet kSynchronises = kLocks | kWaits | kAtomics | kThreads;

struct Effects {
  EffectSet self = 0;
  EffectSet global = 0;

  void add(Root target, EffectSet effects) {
    if (target != Root::Other) (target == Root::Self ? self : global) |= effects;
  }
  void add(Effects other) {
    self |= other.self;
    global |= other.global;
  }
};

struct CallFacts {
  std::string callee;
  Root target = Root::Other;  // What the callee's `Self` is to the caller.
  bool is_virtual = false;
  bool is_deferred = false;  // It is in a lambda, or only the address is taken.

  auto operator<=>(const CallFacts&) const = default;
  void fields(auto& visit) { visit(callee, target, is_virtual, is_deferred); }
};

struct FunctionFacts {
  std::string key;
  std::string name;    // Unqualified.
  std::string owner;   // Its class, or the struct that a free function takes first.
  std::string header;  // Where a free function is first declared.
  std::string makes;   // The class that a static or free function returns, or whose pointer it fills in.
  bool is_member = false;
  bool is_static = false;
  bool is_constructor = false;
  bool is_destructor = false;
  bool starts_threads = false;
  Effects effects;  // Of its own statements, and of the libraries' functions that it calls.
  std::vector<SourceRange> bodies;
  std::vector<std::string> overrides;
  std::vector<std::string> incomplete_parameters;  // Classes that its header only declares.
  std::vector<CallFacts> calls;

  void fields(auto& visit) {
    visit(key, name, owner, header, makes, is_member, is_static, is_constructor, is_destructor,
          starts_threads, effects, bodies, overrides, incomplete_parameters, calls);
  }
};

// What the authors say of a class.
enum class Claim : uint8_t { None, Annotated, Safe, Unsafe };

struct Instantiation {
  std::string spelling;
  std::vector<std::string> headers;  // That define the project's types among its arguments.
  uint32_t locks = 0;                // Arguments that are a library's lock.
  std::vector<std::string> classes;  // Keys of the project's classes among its arguments.

  void fields(auto& visit) { visit(spelling, headers, locks, classes); }
};

struct ClassFacts {
  std::string key;
  std::string spelling;  // As --class takes it. Empty if code outside cannot name it.
  std::string file;      // Of its definition. Empty for a handle that is only declared.
  bool is_template = false;
  bool is_abstract = false;
  bool has_methods = false;  // Otherwise it is a struct, as in C.
  Claim claim = Claim::None;
  std::vector<std::string> bases;
  std::vector<std::string> methods;  // Keys of the public ones, without constructors and destructors.
  std::vector<Instantiation> instantiations;

  void fields(auto& visit) {
    visit(key, spelling, file, is_template, is_abstract, has_methods, claim, bases, methods, instantiations);
  }
};

struct UnitFacts {
  std::vector<FunctionFacts> functions;
  std::vector<ClassFacts> classes;
  std::vector<std::string> symbols;  // Those that its object would define for other objects.
  std::vector<std::string> files;    // The project's own among those that it reads.
  std::string error;                 // Empty if it compiles.

  void fields(auto& visit) { visit(functions, classes, symbols, files, error); }
};

// Parses in this process. `command` starts with the compiler and names one source. What is declared outside
// `root` belongs to a library.
UnitFacts read_facts(std::vector<std::string> command, const std::string& root, Lookups& lookups);

// Adds what another declaration, overload or unit says of the same one.
void merge_facts(FunctionFacts& known, const FunctionFacts& more);
void merge_facts(ClassFacts& known, const ClassFacts& more);

}  // namespace heddle
