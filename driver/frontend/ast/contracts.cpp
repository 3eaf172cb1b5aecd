// What no class promises, or this one says that it does not. Testing it would only give false alarms.

#include <algorithm>

#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Lexer.h"
#include "frontend/ast/context.h"
#include "llvm/Support/FileSystem.h"
#include "scenario/spelling.h"
#include "support/files.h"
#include "support/text.h"
#include "support/words.h"

namespace heddle {
namespace {

// Empty if the header does not have it.
std::string body_text(const clang::FunctionDecl& function) {
  const clang::FunctionDecl* pattern = function.getTemplateInstantiationPattern();
  const clang::Stmt* body = (pattern != nullptr ? pattern : &function)->getBody();
  if (body == nullptr) return "";
  const clang::ASTContext& ast = function.getASTContext();
  return clang::Lexer::getSourceText(ast.getSourceManager().getExpansionRange(body->getSourceRange()),
                                     ast.getSourceManager(), ast.getLangOpts())
      .str();
}

// A method that takes a lock is meant to be thread-safe.
bool takes_lock(const Context& context, const clang::FunctionDecl& function, Rule rule) {
  const std::string body = body_text(function);
  return body.empty() ? context.record != nullptr && holds(*context.record, "mutex") : !fits(rule, body);
}

// A friend may just as well be a helper, or the body of a thread. Neither of those is an operator, or takes
// two objects.
bool is_offered_to_threads(const Context& context, const clang::FunctionDecl& function) {
  const auto objects = std::ranges::count_if(function.parameters(), [&](const clang::ParmVarDecl* parameter) {
    return points_to_subject(context, parameter->getType());
  });
  return function.isOverloadedOperator() ||
         (takes_lock(context, function, Rule::Friend) && (objects > 1 || !body_text(function).empty()));
}

bool belongs_to_lock(const clang::FunctionDecl& function) {
  const auto* method = llvm::dyn_cast<clang::CXXMethodDecl>(&function);
  return method == nullptr || fits(Rule::LockClass, method->getParent()->getName());
}

// An account or a door has a `lock` too, which only sets a flag.
bool excludes_others(const clang::FunctionDecl& function) {
  const std::string body = body_text(function);
  return belongs_to_lock(function) || fits(Rule::LockWaits, body) || fits(Rule::LockWraps, body);
}

// How many of its words the lock has too, as with lock_shared and unlock_shared; -1 if it is for another
// lock.
int likeness(const std::string& lock, const std::string& unlock) {
  const std::vector<std::string> of_lock = words_of(lock);
  int shared = 0;
  for (std::string word : words_of(unlock)) {
    const bool undoes = fits(Rule::UnlockName, word);
    if (undoes) word.erase(word.rfind("un"), 2);
    const bool is_shared = std::ranges::count(of_lock, word) > 0;
    if (!is_shared && !undoes) return -1;
    shared += is_shared ? 1 : 0;
  }
  return shared;
}

}  // namespace

void Context::note(Rule rule, const std::string& name) const {
  const FiredRule fired = {rule, name};
  if (std::ranges::count(model().rules, fired) == 0) model().rules.push_back(fired);
}

bool Context::fires(Rule rule, std::string_view name, std::string_view other) const {
  if (!rules.has(rule) || !fits(rule, name, other)) return false;
  note(rule, method);
  return true;
}

void survey_source(Context& context) {
  std::set<std::string> files = context.reading.files;
  files.insert(context.subject.sources.begin(), context.subject.sources.end());
  bool outside = context.subject.sources.empty() && !context.reading.declared_methods.empty();
  for (const std::string& file : files) {
    const std::string text = llvm::sys::fs::is_regular_file(file) ? read_file(file) : "";
    context.model().owns_threads |= mentions(text, "pthread_create") || mentions(text, "thrd_create");
    for (const llvm::StringRef line : lines_of(text)) {
      if (!line.ltrim().starts_with("#") || !line.contains("include")) continue;
      // Any header but the class's own and the C++ library's could do anything.
      const bool own =
          std::ranges::any_of(files, [&](const std::string& one) { return line.contains(file_name(one)); });
      outside =
          outside || (!own && (line.contains('.') || line.contains('/') || fits(Rule::OutsideHeader, line)));
    }
  }
  context.may_reach_outside = outside;
}

Objection reason_to_leave_out(const Context& context, const Callee& callee) {
  const clang::FunctionDecl& function = *callee.function;
  const auto takes_self = [&](const clang::ParmVarDecl* parameter) {
    return is_subject(context, bare(parameter->getType()));
  };
  const auto* method = llvm::dyn_cast<clang::CXXMethodDecl>(&function);
  const bool whole =
      method != nullptr && (method->isCopyAssignmentOperator() || method->isMoveAssignmentOperator());
  const bool from_list =
      callee.name == "operator=" && is_std(bare(function.getParamDecl(0)->getType()), "initializer_list");
  const bool swaps = callee.name == "swap" && std::ranges::any_of(function.parameters(), takes_self);
  const RuleSet& rules = context.rules;
  if ((whole || from_list || swaps) && rules.has(Rule::Assignment) &&
      !takes_lock(context, function, Rule::Assignment)) {
    return {"few classes promise that assignment and swap are thread-safe; name it with --method to test it",
            Rule::Assignment};
  }
  if (callee.is_friend && rules.has(Rule::Friend) && !is_offered_to_threads(context, function))
    return {"it is a friend that is not seen to take a lock; name it with --method to test it", Rule::Friend};
  if (method != nullptr && method->getRefQualifier() == clang::RQ_RValue)
    return {"it is for an object that is about to be destroyed"};
  const QualType result = function.getReturnType();
  if (function.getNumParams() == callee.first_parameter && rules.matches(Rule::BeginEnd, callee.name) &&
      (result->isPointerType() || context.types.is_iterator(bare(result)))) {
    return {"it returns an iterator, which another thread could invalidate", Rule::BeginEnd};
  }
  if (rules.matches(Rule::UnlockName, callee.name) && belongs_to_lock(function) && !result->isBooleanType())
    return {"only the thread that holds the lock may call it", Rule::UnlockName};
  if (rules.has(Rule::LockedName) && callee.name.ends_with(concat('_', row_of(Rule::LockedName).words)) &&
      !result->isBooleanType())
    return {"its name says that the caller holds the lock", Rule::LockedName};
  if (function.hasAttr<clang::RequiresCapabilityAttr>())
    return {"it is annotated as needing a lock that the caller holds"};
  if (function.isPureVirtual() && context.model().is_stand_in)
    return {"it is pure virtual; name a class that implements it with --class"};
  if (function.isNoReturn()) return {"it never returns"};
  return {};
}

Objection reason_to_run_alone(const Context& context, const Callee& callee, const std::vector<Callee>& all) {
  if (context.rules.matches(Rule::UnsafeName, callee.name)) return {"by its name", Rule::UnsafeName};
  if (context.rules.has(Rule::UnsafeComment) && is_documented_unsafe(*callee.declared))
    return {"by its comment", Rule::UnsafeComment};
  // The harness locks and unlocks in one call, so to these it would seem not to be atomic.
  const auto is_lock = [&](const Callee& other) { return unlock_of(context, other, all) != nullptr; };
  if (context.record != nullptr && context.rules.matches(Rule::LockState, callee.name) &&
      std::ranges::any_of(all, is_lock))
    return {"it tells the state of the lock", Rule::LockState};
  return {};
}

const Callee* unlock_of(const Context& context, const Callee& callee, const std::vector<Callee>& all) {
  const QualType result = callee.function->getReturnType();
  if (!context.rules.matches(Rule::LockName, callee.name) ||
      (!result->isScalarType() && !result->isVoidType()))
    return nullptr;
  // A try waits for nobody, so it is known by the lock beside it.
  const auto excludes = [&](const Callee& other) {
    return (&other == &callee || fits(Rule::TryLock, callee.name)) && fits(Rule::LockName, other.name) &&
           excludes_others(*other.function);
  };
  if (std::ranges::none_of(all, excludes)) return nullptr;
  const Callee* best = nullptr;
  int most = -1;
  for (const Callee& other : all) {
    // One that can refuse may be called by anyone.
    if (!fits(Rule::UnlockName, other.name) || other.function->getReturnType()->isBooleanType()) continue;
    const bool locks_too = fits(Rule::LockName, other.name, "");
    const int shared = locks_too ? -1 : likeness(callee.name, other.name);
    if (shared <= most) continue;
    most = shared;
    best = &other;
  }
  return best;
}

void pair_with_unlock(const Callee& lock, const Callee& unlock, Operation& operation) {
  const QualType result = lock.function->getReturnType();
  // The unlock of a lock per key takes the key again.
  const bool keyed = unlock.function->getMinRequiredArguments() > unlock.first_parameter;
  const std::string arguments = keyed ? "$*" : "";
  const std::string release = unlock.first_parameter > 0
                                  ? concat(unlock.name, "($p, ", keyed ? "$*)" : ")")
                                  : concat(operation.receiver == kObject                      ? "$o."
                                           : llvm::isa<clang::CXXMethodDecl>(unlock.function) ? "$c::"
                                                                                              : "",
                                           unlock.name, "(", arguments, ")");
  // A race on the guarded variable shows that two threads held the lock at once.
  const bool shared = fits(Rule::SharedLock, lock.name);
  const std::string section = keyed    ? ""
                              : shared ? "static_cast<void>(heddle_guarded[$n] + 0); "
                                       : "heddle_guarded[$n] = 1; ";
  // Whether a try succeeds depends on the other threads, so it is no part of the result. C says yes with 0.
  const std::string acquire = result->isBooleanType()   ? concat("if (!", operation.code, ") return; ")
                              : result->isIntegerType() ? concat("if (", operation.code, " != 0) return; ")
                                                        : operation.code + "; ";
  operation.code = concat("[&] { ", acquire, section, release, "; }()");
  if (const size_t at = operation.code.find(", )"); at != std::string::npos) operation.code.erase(at, 2);
  operation.display = concat(operation.display, " + ", unlock.name, "()");
  operation.is_const = false;
}

}  // namespace heddle
