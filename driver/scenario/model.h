// What Heddle knows of a class: the calls that its harness can make, and how to build their arguments.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace heddle {

enum class Rule : uint8_t;

// C++ with holes: $0, $1... are parts or arguments, $* is all of them, $o is the object and $n its number,
// and
// $$ is a dollar sign.
using Pattern = std::string;

enum class TypeKind : uint8_t {
  Bool,
  Integer,
  Character,
  Floating,
  String,
  Built,   // One of Type::forms: enums, containers, smart pointers, stand-ins, objects of other classes.
  Object,  // One of the scenario's objects.
  Handle,  // What an earlier call returned.
};

// What a number or a string is for, judged by its name and type. It decides which values are worth trying.
enum class Purpose : uint8_t {
  Payload,   // Values that tell calls apart.
  Key,       // Few values, so that calls collide.
  Amount,    // A small size, count or index.
  Capacity,  // An amount that a constructor is given.
  Flags,     // Bits that a constructor is given: mostly none.
  Time,      // A short wait.
  Timer,     // When or how often a task is due: seldom enough for the class's thread to rest in between.
  Resource,  // The name of a file, a host or a command: never one that could exist.
  Buffer,    // A pointer to an array. Its parts, if it has any, are the first elements.
  Length,    // How much of the Buffer before it a call may use. Each form is displayed as its number.
  Range,     // The two ends of an array, or a span.
};

struct Type;

// One way to build a value from simpler ones.
struct Form {
  Pattern code;
  Pattern display;  // Shorter, for reports. It also names the form in a stored scenario.
  std::vector<Type> parts;
  uint32_t weight = 4;  // How often it is chosen, beside its siblings.
  bool is_null = false;

  void fields(auto& visit) { visit(code, display, parts, weight, is_null); }
};

struct Type {
  TypeKind kind = TypeKind::Integer;
  std::string spelling;  // Valid at global scope.
  Purpose purpose = Purpose::Payload;
  uint8_t bits = 32;  // Integer.
  bool is_signed = true;
  std::vector<Form> forms;  // Built. The simplest is first.
  uint32_t handle = 0;      // Handle: index into ClassModel::handles.

  void fields(auto& visit) { visit(kind, spelling, purpose, bits, is_signed, forms, handle); }
};

// One generated value. It may fill two C++ parameters, as a pair of iterators does.
struct Parameter {
  std::string name;
  Type type;
  Pattern pass = "$0";   // How the variable that holds the value is passed.
  bool is_plain = true;  // The value's expression may be passed as it stands, without a variable.
  bool is_output = false;
  Pattern show;  // If not empty: a statement that adds $0, as the call left it, to the text `out`.

  void fields(auto& visit) { visit(name, type, pass, is_plain, is_output, show); }
};

enum class OperationKind : uint8_t {
  Constructor,  // Also a factory, or the accessor of a singleton.
  Method,       // Also a function of a C API, and a use of a handle, such as a future's get.
  Static,
  Destructor,  // Its result lists what the stand-ins were called with, so compare it like any other.
  Invariant,   // Its result is "true" or "false".
};

enum class ResultKind : uint8_t {
  Void,
  Bool,
  Number,
  Enumerator,
  Optional,  // An optional or a pointer: "nullopt" or "null" if it is empty.
  Value,     // Any other that is shown in full.
  View,      // A reference or a view, which is shown only in the prefix and the suffix.
  Opaque,    // Nothing of it can be shown.
};

// What a constructor's code yields.
enum class Ownership : uint8_t {
  Deleted,   // A pointer to delete.
  Smart,     // A smart pointer.
  Borrowed,  // A pointer that only the Destructor's code, if there is any, gives back.
  None,      // Nothing: every call is static, or goes to a singleton.
};

struct SourceRange {
  std::string file;
  uint32_t first_line = 0;
  uint32_t last_line = 0;

  void fields(auto& visit) { visit(file, first_line, last_line); }
};

inline constexpr uint32_t kNoHandle = UINT32_MAX;

struct Operation {
  OperationKind kind = OperationKind::Method;
  uint32_t thunk = 0;
  uint32_t reference_thunk = 0;  // The same call on the reference class, if ClassModel::has_reference.
  std::string name;              // "withdraw", "operator[]".
  std::string qualified_name;    // "bank::Account::withdraw", by the class that declares it.
  std::string signature;         // "withdraw(int) const". Unique in the model, and the same after edits.
  SourceRange source;            // The definition if the header has it, or else the declaration.
  bool is_const = false;
  bool takes_object = false;  // A parameter is the class itself.
  // No class promises that this may overlap another call (`unsafe_size`): for the prefix and the suffix only.
  bool sequential_only = false;
  std::vector<Parameter> parameters;
  uint32_t required = 0;  // The parameters after these have defaults, and a Call may leave them out.
  ResultKind result = ResultKind::Void;
  uint32_t produces = kNoHandle;  // Index into ClassModel::handles.

  Pattern code;     // The call, as an expression.
  Pattern display;  // The call, for reports.
  // The next three are about `result`, which is what the call returned.
  std::string show;     // If not empty: a statement that adds it to the text `out`.
  std::string keep;     // The handle that it holds.
  std::string success;  // If not empty: only if this is true do the handle and the out-parameters count.
  Ownership ownership = Ownership::Deleted;
  bool drops_handle = false;  // It has no code: it destroys its one argument.

  bool uses_handle() const;
  // Whether it is a Method or a Static that can show anything: a result, or an out-parameter.
  bool observes() const;

  void fields(auto& visit) {
    visit(kind, thunk, reference_thunk, name, qualified_name, signature, source, is_const, takes_object,
          sequential_only, parameters, required, result, produces, code, display, show, keep, success,
          ownership, drops_handle);
  }
};

// A kind of result that is kept, for a later call to use or for the end of the test to destroy.
struct HandleType {
  std::string spelling;

  void fields(auto& visit) { visit(spelling); }
};

struct UncalledMethod {
  std::string name;
  std::string signature;
  std::string reason;
  bool by_request = false;  // --method or --exclude left it out.
  bool is_const = false;    // Or it takes no object.

  void fields(auto& visit) { visit(name, signature, reason, by_request, is_const); }
};

// A function of the class, public or not, that the header defines.
struct MethodBody {
  SourceRange source;
  std::vector<uint32_t> access_lines;  // Those that name a data member, or a global that is not constant.

  void fields(auto& visit) { visit(source, access_lines); }
};

struct FiredRule {
  Rule rule;
  std::string method;

  auto operator<=>(const FiredRule&) const = default;
  void fields(auto& visit) { visit(rule, method); }
};

// A declaration that patterns refer to by name: a stand-in, or a function that shows a value.
struct Helper {
  std::string name;
  std::string code;

  void fields(auto& visit) { visit(name, code); }
};

// Literals from the class's own source.
struct Constants {
  std::vector<int64_t> integers;
  std::vector<double> reals;
  std::vector<std::string> strings;
  std::string characters;

  void fields(auto& visit) { visit(integers, reals, strings, characters); }
};

struct ClassModel {
  std::string name;                   // As the user wrote it.
  std::string spelling;               // Valid at global scope.
  std::string qualified_name;         // Without template arguments: "lib::Queue".
  std::vector<std::string> bases;     // Likewise, direct or not.
  std::vector<std::string> includes;  // What a test must include: `"account.h"`, `<vector>`.
  bool is_c = false;                  // The header is C, to be included as extern "C".
  bool has_reference = false;
  bool has_objects = true;    // False if every call is Static, so that a second object would add nothing.
  bool owns_threads = false;  // A member is a thread, or holds some.

  // At least one Constructor and one Method or Static, exactly one Destructor, at most one Invariant.
  std::vector<Operation> operations;
  std::vector<UncalledMethod> skipped;
  std::vector<HandleType> handles;
  std::vector<Helper> helpers;  // Each after those that it uses.
  Constants constants;
  std::vector<FiredRule> rules;  // While the class was read.
  std::vector<MethodBody> bodies;

  // Indices into `operations`.
  std::vector<uint32_t> of_kind(OperationKind kind) const;
  std::vector<uint32_t> methods() const;  // Method and Static.
  uint32_t destructor() const;

  void fields(auto& visit) {
    visit(name, spelling, qualified_name, bases, includes, is_c, has_reference, has_objects, owns_threads,
          operations, skipped, handles, helpers, constants, rules, bodies);
  }
};

// Whether a METHOD of the command line (a name, a glob with `*`, or a signature) means this one.
bool method_matches(std::string_view pattern, std::string_view name, std::string_view signature = {});

}  // namespace heddle
