// What the parts of the class reader share, and how they call each other.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "config/rules.h"
#include "frontend/ast/types.h"
#include "frontend/reader.h"

namespace heddle {

// A function that the harness may call. For a template, one guess at its arguments.
struct Callee {
  clang::FunctionDecl* function = nullptr;
  const clang::FunctionDecl* declared = nullptr;  // As the source has it.
  std::string name;
  std::string template_arguments;  // "<int>", if the call cannot deduce them.
  bool needs_exact_types = false;  // It is overloaded or a template.
  bool has_mutable_twin = false;
  unsigned first_parameter = 0;  // 1 in a C API or a friend, where the object comes first.
  bool is_friend = false;
  bool ends_with_object = false;  // The last parameter is the object that it makes.
};

// A kind of result that later calls may need.
struct Product {
  QualType type;
  std::vector<std::string> producers;  // Names.
  bool consumed = false;
  bool kept = false;
};

struct Context {
  Types types;
  const Subject& subject;
  QualType self;
  clang::CXXRecordDecl* record;  // Null if the class is opaque.
  Reading& reading;
  std::vector<Product> products;
  std::map<std::string, std::string> helper_names;  // By what each is for.
  std::set<std::string> used_targets;               // Of Subject::arguments.
  std::map<std::string, ResourceId> resource_ids;
  // As far as its source shows. If not, a name such as `port` is only a name.
  bool may_reach_outside = true;
  // The typedef of `void` or `void*` that a C API has for a handle. `self` is then heddle_opaque.
  const clang::TypedefNameDecl* void_alias = nullptr;

  RuleSet rules{subject.no_rules};
  std::vector<QualType> structs = {};  // That the caller may declare, and pass to several functions.
  std::string method = {};             // The name of the one that is being read.

  ClassModel& model() const { return reading.model; }
  void note(Rule rule, const std::string& name) const;
  // Whether the rule is on and fits the name. If so, it is noted for `method`.
  bool fires(Rule rule, std::string_view name) const { return fires(rule, name, name); }
  bool fires(Rule rule, std::string_view name, std::string_view other) const;
};

// Why a function is not called, or not beside others. Empty if there is no reason.
struct Objection {
  std::string reason = {};
  std::optional<Rule> rule = {};
};

// Where a value is going.
struct Use {
  std::string name;      // Of the parameter or the field.
  std::string function;  //
  bool in_constructor = false;
  int depth = 0;  // Of values within values.
};

// ---- helpers.cpp

// Declared in front of every harness, and of the source that the reader parses.
std::vector<Helper> fixed_helpers();
// `code` has $0 for the name, which is returned. One `key` gives one helper.
std::string add_helper(Context& context, std::string_view stem, const std::string& key, const Pattern& code);
void add_include(Context& context, const std::string& header);

// ---- values.cpp

Type integer_type(Purpose purpose);
Type built_type(std::string spelling, std::vector<Form> forms, Purpose purpose = Purpose::Payload);
std::optional<Type> value_type(Context& context, QualType type, const Use& use);
// A pointer to an object that is never destroyed, for a callee that may keep it. It is displayed as the
// object.
std::optional<Type> lasting_type(Context& context, QualType type, const Use& use);
// The user's own expressions for it, if there are any. With `by_address`, as lasting_type.
std::optional<Type> configured_type(Context& context, QualType type, const Use& use, bool by_address);
// A pointer to an array that is longer than any length_type.
std::optional<Type> buffer_type(Context& context, QualType element, const Use& use, bool filled);
// A pair of pointers round three elements, or round one.
std::optional<Type> range_type(Context& context, QualType element, const Use& use);
Type length_type(Context& context, QualType type);

// ---- objects.cpp

// The ways to build an object of a class, each as a prvalue. An abstract class is built as a stand-in.
std::vector<Form> object_forms(Context& context, QualType type, const Use& use);
// For a constructor that takes the handle of another part of a C API.
std::vector<Form> opaque_pointer_forms(Context& context, QualType pointee, const Use& use);
std::optional<Form> interface_stand_in(Context& context, QualType type, const Use& use);
// The first is the plain one, if there are any.
std::vector<Form> callback_stand_ins(Context& context, QualType result, const Use& use);
std::optional<Form> function_stand_in(Context& context, const clang::FunctionProtoType& function,
                                      const Use& use);

// ---- parameters.cpp

// The class, or a base of it that has state.
bool is_subject(const Context& context, QualType type);
// A pointer or an lvalue reference to the class itself.
bool points_to_subject(const Context& context, QualType type);
// Whether this parameter and the next are an array of objects of the class, and its length.
bool is_object_array(const Context& context, const clang::FunctionDecl& function, unsigned index);
// Fills `parameters`, `required` and `takes_object`. Returns why it cannot, or else nothing.
std::string read_parameters(Context& context, const Callee& callee, int depth, Operation& operation);

// ---- results.cpp

// A statement that adds `expression` to the text `out`; empty if nothing of it can be shown. Sets `borrows`
// if it reads memory that the value does not own.
std::string show_statement(Context& context, QualType type, const std::string& expression, bool& borrows);
// Fills `result`, `show` and `success`, and may change `code`.
void read_result(Context& context, const Callee& callee, Operation& operation);

// ---- resources.cpp

Type object_type(const Context& context);
void find_products(Context& context, const std::vector<Callee>& callees);
std::optional<Type> handle_type(Context& context, QualType parameter, const Use& use);
// Lets `pointer`, a pointer to `pointee`, point to a struct that other steps use too.
void offer_shared_struct(Context& context, QualType pointee, Type& pointer);
// Makes the operation keep its result, if that is needed. Call it once all parameters have been read.
void keep_result(Context& context, const Callee& callee, Operation& operation);
// The methods of the handles themselves, their destructors, and the declarations of structs.
void add_resource_operations(Context& context);

// ---- iterators.cpp

// The operation `elements`, a loop from `begin` to `end`, if the class has those. Call it after add_methods.
void add_loop(Context& context, const std::vector<Callee>& callees);

// ---- observations.cpp

// The data members, the invariant, and the other operations that only observe.
void add_observations(Context& context);

// ---- templates.cpp

// One for a function; for a template, the guesses that its declaration accepts, the best first.
std::vector<Callee> callees_of(Context& context, clang::NamedDecl& declaration);

// ---- methods.cpp

std::string signature_of(const Context& context, const Callee& callee);
SourceRange source_of(const clang::FunctionDecl& function);
// Whether --method names it, and not by a glob.
bool is_insisted_on(const Context& context, const Callee& callee);
// For one that has no Callee::function, such as a template that accepts no guess.
Callee declared_callee(const clang::NamedDecl& declaration);
// If the user has left it out too, that is the reason.
void list_uncalled(Context& context, const Callee& callee, const Objection& objection);
// As callees_of, but it lists a function that has none.
std::vector<Callee> callees_or_listed(Context& context, clang::NamedDecl& declaration);
// With its names, its source range and its parameters. Returns why it cannot be called, or else nothing.
std::string start_operation(Context& context, const Callee& callee, Operation& operation);
std::vector<Callee> public_methods(Context& context, const clang::CXXRecordDecl& record, bool lists_failures);
void write_call(const Context& context, const Callee& callee, Operation& operation);
bool matches_any(const std::vector<std::string>& patterns, const std::string& name,
                 const std::string& signature);
void add_methods(Context& context, const std::vector<Callee>& callees);
void add_declared_methods(Context& context, const clang::CXXRecordDecl& record);

// ---- bodies.cpp

// Fills ClassModel::bodies from the class and its bases, or else from the functions of a C API.
void add_bodies(Context& context, const std::vector<Callee>& api);

// ---- free_functions.cpp

// By value, by reference or by pointer.
bool takes_subject(const Context& context, const clang::FunctionDecl& function);
// Those of the class's namespace.
std::vector<clang::NamedDecl*> free_functions(const Context& context);
// The functions that take or return the class, if it is the handle of a C API.
std::vector<Callee> api_functions(Context& context);
// The friends and the other free functions of the class that `api` lacks. It lists those that it leaves out.
std::vector<Callee> further_functions(Context& context, const std::vector<Callee>& api);

// ---- api_roles.cpp

struct ApiRole {
  enum class Kind : uint8_t { Method, Maker, Initialiser, Destructor, Uncalled };

  Kind kind = Kind::Method;
  Objection objection = {};  // Uncalled.
};

// For each function of a C API. At most one is the Destructor.
std::vector<ApiRole> api_roles(const Context& context, const std::vector<Callee>& api);

// ---- contracts.cpp

// Sets may_reach_outside, and ClassModel::owns_threads if the source starts any.
void survey_source(Context& context);
// Why no test should call it, unless the user names it.
Objection reason_to_leave_out(const Context& context, const Callee& callee);
// Why it must not overlap another call, unless the user names it.
Objection reason_to_run_alone(const Context& context, const Callee& callee, const std::vector<Callee>& all);
// The method that undoes a `lock`, or null.
const Callee* unlock_of(const Context& context, const Callee& callee, const std::vector<Callee>& all);
// Makes one operation of a lock, a critical section and the unlock.
void pair_with_unlock(const Callee& lock, const Callee& unlock, Operation& operation);

// ---- lifetime.cpp

// Adds the constructors and the destructor, and takes those that it used out of `callees`. Returns whether
// the class looks like a singleton.
bool add_lifetime(Context& context, std::vector<Callee>& callees);

// ---- comments.cpp

// Whether the comment above it, or one above its class, says that it is not for concurrent use.
bool is_documented_unsafe(const clang::FunctionDecl& function);

// ---- reader.cpp

// Given the unit, and what Clang has complained of so far.
using Inspector = std::function<void(clang::Sema&, const std::string& diagnostics)>;
// Writes `source` to `file`, and parses it in this process. Throws Error.
void inspect_source(std::vector<std::string> command, const std::string& file, const std::string& source,
                    Inspector inspect);

// ---- class_arguments.cpp

// "<int, std::mutex>" for the parameters that have no default. Nothing if the template is only declared.
// Unless `by_use`, every type is `int`.
std::optional<std::string> class_arguments(const clang::ClassTemplateDecl& pattern, bool by_use);
// The spelling of the one that is best to test, or of the first among equals.
std::optional<std::string> best_instance(const Types& types, const std::vector<QualType>& instances);

// ---- classes.cpp

// The free functions that the file whose path ends in `header` declares.
std::vector<clang::NamedDecl*> module_functions(clang::ASTContext& ast, const std::string& header);

// Those that can be named, from the whole translation unit, or from the file whose path ends in `header`.
// Of the templates of other files, only one named `wanted` gets arguments that suit it.
std::vector<ClassSummary> find_classes(clang::ASTContext& ast, const std::string& header,
                                       std::string_view wanted = {});

}  // namespace heddle
