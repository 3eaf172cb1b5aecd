// What Heddle knows of a class: the calls that its harness can make, and how to build their arguments.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace heddle {

enum class Rule : uint8_t;

// C++ with holes. $0, $1... are parts or arguments, and $* is all of them. $o is the receiver, $p its
// address, $n its number and $c the class. $$ is a dollar sign.
using Pattern = std::string;

// An index into ClassModel::resources.
using ResourceId = uint32_t;
inline constexpr ResourceId kObject = 0;  // The class under test.
inline constexpr ResourceId kNoResource = UINT32_MAX;

enum class TypeKind : uint8_t {
  Bool,
  Integer,
  Character,
  Floating,
  String,
  Built,     // One of Type::forms: enums, containers, smart pointers, stand-ins, objects of other classes.
  Resource,  // What an earlier step has made.
  Steps,     // What a callback does.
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
  Path,      // The name of a file, a host or a command: never one that could exist.
  Buffer,    // A pointer to an array. Its parts, if it has any, are the first elements.
  Length,    // How much of the Buffer before it a call may use. Each form has its Form::length.
  Range,     // The two ends of an array, or a span.
};

struct Type;

// One way to build a value from simpler ones.
struct Form {
  Pattern code;
  Pattern display;  // Shorter, for reports. It also names the form in a stored scenario.
  std::vector<Type> parts;
  uint32_t weight = 4;  // How often it is chosen, beside its siblings. With 0, only on purpose.
  bool is_null = false;

  enum class Role : uint8_t {
    Plain,
    Token,     // It is constructed from the receiver.
    Item,      // A pointer of which only the identity matters.
    StandIn,   // Its calls may be noted.
    Calling,   // A callback whose first part is its steps.
    Throwing,  // A callback.
    Shared,    // A struct that other steps use too.
    Array,     // Of objects or handles, all of which must differ.
  };
  Role role = Role::Plain;
  uint32_t length = 0;  // For Purpose::Length.

  void fields(auto& visit) { visit(code, display, parts, weight, is_null, role, length); }
};

struct Type {
  TypeKind kind = TypeKind::Integer;
  std::string spelling;  // Valid at global scope.
  Purpose purpose = Purpose::Payload;
  uint8_t bits = 32;  // Integer.
  bool is_signed = true;
  std::vector<Form> forms;  // Built. The simplest is first.
  ResourceId resource = kNoResource;

  // Whether `test` holds for it, or for a type that one of its forms is built from.
  bool contains(const std::function<bool(const Type&)>& test) const;
  bool has_form(Form::Role role) const;  // Likewise.
  // For files. Forms of one type can be displayed alike, as two alternatives of a variant are.
  std::string form_name(size_t form) const;
  std::optional<size_t> find_form(const std::string& name) const;

  void fields(auto& visit) { visit(kind, spelling, purpose, bits, is_signed, forms, resource); }
};

// One generated value.
struct Parameter {
  std::string name;
  Type type;
  Pattern pass = "$0";   // How the variable that holds the value is passed.
  bool is_plain = true;  // The value's expression may be passed as it stands, without a variable.
  bool is_output = false;
  Pattern show;        // If not empty: a statement that adds $0, as the call left it, to the text `out`.
  uint32_t fills = 1;  // C++ parameters: two for a pair of iterators.

  void fields(auto& visit) { visit(name, type, pass, is_plain, is_output, show, fills); }
};

enum class OperationKind : uint8_t {
  Constructor,  // Also a factory, an accessor, or the declaration of a struct.
  Method,       // Any other function, with a receiver or without.
  Destructor,

  // These only observe.
  Invariant,      // Its result is "true" or "false".
  Member,         // A public data member.
  PrivateMember,  // For comparing two versions.
  Callbacks,      // What the stand-ins were called with, outside the calls that they were made for.
  Identity,       // Whether its receiver and its argument are one object.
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

// How that which an operation makes is kept.
enum class Storage : uint8_t {
  New,       // The code yields a pointer to delete.
  Smart,     // A smart pointer, of the type Operation::holder.
  Borrowed,  // A pointer that only the Destructor's code, if there is any, gives back.
  Moved,     // Operation::keep is moved into a variable.
};

// What a call does to the handles that it is given.
enum class HandleUse : uint8_t {
  Shares,
  Owns,  // No other call may use them at the same time.
  Ends,  // Nor afterwards.
};

enum class Phase : uint8_t { Any, SetUp, TearDown };

// How an operation may be used. The front end guesses; classes/protocol.h finds out.
struct Protocol {
  HandleUse use = HandleUse::Shares;
  bool use_is_certain = false;        // The types show it.
  bool gives_back = false;            // Each handle must go to it before the object's destructor.
  ResourceId prepares = kNoResource;  // A struct must go to it before it goes to any other.
  bool may_free_object = false;
  bool returns_same_object = false;  // A Constructor: equal calls give one object, which is not the caller's.
  bool fails_alone = false;          // A Destructor that no test calls.
  Phase phase = Phase::Any;

  void fields(auto& visit) {
    visit(use, use_is_certain, gives_back, prepares, may_free_object, returns_same_object, fails_alone,
          phase);
  }
};

struct SourceRange {
  std::string file;
  uint32_t first_line = 0;
  uint32_t last_line = 0;

  void fields(auto& visit) { visit(file, first_line, last_line); }
};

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
  bool is_implied_only = false;   // A Destructor that no generated step calls.
  bool may_use_accessor = false;  // It has no receiver if the class is a singleton.
  bool may_return_same_object = false;
  ResourceId receiver = kNoResource;
  std::vector<Parameter> parameters;
  uint32_t required = 0;  // The parameters after these have defaults, and a Step may leave them out.
  ResultKind result = ResultKind::Void;
  ResourceId makes = kNoResource;
  Storage storage = Storage::New;
  std::string holder;
  Protocol protocol;

  Pattern code;              // The call, as an expression. A Destructor need have none.
  Pattern display;           // The call, for reports. In a Constructor's, $o is what it makes.
  Pattern arguments = "$*";  // Of a Constructor, for that of the reference class.
  // The next three are about `result`, which is what the call returned.
  std::string show;     // If not empty: a statement that adds it to the text `out`.
  std::string keep;     // The handle that it holds.
  std::string success;  // If not empty: only if this is true do the handle and the out-parameters count.

  // A resource other than the class, as its receiver or as a parameter; or else kNoResource.
  ResourceId handle() const;
  // Whether it is a Method or a Member that can show anything: a result, or an out-parameter.
  bool observes() const;
  bool constructs_object() const { return kind == OperationKind::Constructor && makes == kObject; }
  bool destroys_object() const { return kind == OperationKind::Destructor && receiver == kObject; }

  void fields(auto& visit) {
    visit(kind, thunk, reference_thunk, name, qualified_name, signature, source, is_const, takes_object,
          sequential_only, is_implied_only, may_use_accessor, may_return_same_object, receiver, parameters,
          required, result, makes, storage, holder, protocol, code, display, arguments, show, keep, success);
  }
};

// A type that one step makes and others take, as in syzkaller.
struct Resource {
  enum class Kind : uint8_t {
    Object,
    Id,
    Pointer,
    Value,   // Of a class type: a future, a lease, a smart pointer.
    Struct,  // The caller declares it, and passes its address.
  };

  Kind kind = Kind::Object;
  std::string spelling;
  std::string name;  // For people.

  void fields(auto& visit) { visit(kind, spelling, name); }
};

// The static function that gives a singleton, as an lvalue.
struct Accessor {
  std::string signature;  // Empty if the class has none.
  std::string code;
  std::string display;

  void fields(auto& visit) { visit(signature, code, display); }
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
  std::string before_header;          // Lines that it needs round its #include.
  std::string after_header;
  bool has_reference = false;
  bool is_stand_in = false;   // The class is abstract, and no factory makes one.
  bool owns_threads = false;  // A member is a thread, or holds some.
  Accessor accessor;
  bool is_singleton = false;  // Every call asks the accessor anew, so that the first two can race.

  std::vector<Operation> operations;
  std::vector<UncalledMethod> skipped;
  std::vector<Resource> resources;  // The class comes first, even if no step makes one.
  std::vector<Helper> helpers;      // Each after those that it uses.
  Constants constants;
  std::vector<FiredRule> rules;  // While the class was read.
  std::vector<MethodBody> bodies;

  // Indices into `operations`.
  std::optional<uint32_t> find(const std::string& signature) const;  // A const may have come or gone.
  std::vector<uint32_t> of_kind(OperationKind kind) const;
  std::vector<uint32_t> constructors() const;  // Of the class. None for a singleton or a module.
  std::vector<uint32_t> methods() const;       // With the Destructors of handles.

  void set_singleton(bool singleton);

  void fields(auto& visit) {
    visit(name, spelling, qualified_name, bases, includes, is_c, before_header, after_header, has_reference,
          is_stand_in, owns_threads, accessor, is_singleton, operations, skipped, resources, helpers,
          constants, rules, bodies);
  }
};

// Whether a METHOD of the command line (a name, a glob with `*`, or a signature) means this one.
bool method_matches(std::string_view pattern, std::string_view name, std::string_view signature = {});

}  // namespace heddle
