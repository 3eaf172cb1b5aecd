// What no class promises, or this one says that it does not. Testing it would only give false alarms.

#include <algorithm>

#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Lexer.h"
#include "frontend/ast/context.h"
#include "llvm/Support/FileSystem.h"
#include "support/files.h"
#include "support/text.h"
#include "support/words.h"

namespace heddle {
namespace {

// The comment right above a declaration, in lower case and with its words one space apart.
std::string comment_above(const clang::FunctionDecl& function) {
  const clang::SourceManager& sources = function.getASTContext().getSourceManager();
  const clang::FunctionTemplateDecl* pattern = function.getDescribedFunctionTemplate();
  const auto [file, offset] =
      sources.getDecomposedExpansionLoc(pattern != nullptr ? pattern->getBeginLoc() : function.getBeginLoc());
  llvm::StringRef before = sources.getBufferData(file).take_front(offset).rsplit('\n').first;
  std::string comment;
  while (before.contains('\n')) {
    const auto [rest, line] = before.rsplit('\n');
    const llvm::StringRef text = line.trim();
    if (!text.starts_with("//") && !text.starts_with("/*") && !text.starts_with("*")) break;
    comment = concat(join(words_of(text), " "), " ", comment);
    before = rest;
  }
  return comment;
}

bool is_documented_unsafe(const clang::FunctionDecl& function) {
  const std::string comment = comment_above(function);
  return std::ranges::any_of(split("not thread safe,not threadsafe,non thread safe,isn t thread safe,not "
                                   "concurrency safe,thread unsafe",
                                   ','),
                             [&](const std::string& phrase) {
                               // "Thread-safe if ..., not thread-safe otherwise" promises something.
                               const size_t at = comment.find(phrase);
                               return at != std::string::npos && comment.find("thread safe") >= at &&
                                      comment.find(" if ", at) > at + phrase.size();
                             });
}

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
bool takes_lock(const Context& context, const clang::FunctionDecl& function) {
  const std::string body = body_text(function);
  return body.empty() ? context.record != nullptr && holds(*context.record, "mutex")
                      : has_word(body, "lock guard");
}

// A friend may just as well be a helper, or the body of a thread. Neither of those takes two objects.
bool is_offered_to_threads(const Context& context, const clang::FunctionDecl& function) {
  const auto objects = std::ranges::count_if(function.parameters(), [&](const clang::ParmVarDecl* parameter) {
    return points_to_subject(context, parameter->getType());
  });
  return takes_lock(context, function) && (objects > 1 || !body_text(function).empty());
}

bool belongs_to_lock(const clang::FunctionDecl& function) {
  const auto* method = llvm::dyn_cast<clang::CXXMethodDecl>(&function);
  return method == nullptr || has_word(method->getParent()->getName(), "*lock *mutex latch");
}

// An account or a door has a `lock` too, which only sets a flag.
bool excludes_others(const clang::FunctionDecl& function) {
  const std::string body = body_text(function);
  return belongs_to_lock(function) || has_word(body, "wait while") ||
         (has_word(body, "lock") && !has_word(body, "guard unique scoped"));
}

bool is_lock_name(const std::string& name) {
  return has_word(name, "lock trylock rdlock wrlock rlock wlock");
}

// The words that say which lock is meant: "shared" in try_lock_shared_for.
std::vector<std::string> lock_mode(const std::string& name) {
  std::vector<std::string> words = words_of(name);
  std::erase_if(words, [](const std::string& word) { return has_word(word, "*lock try for until timed"); });
  return words;
}

}  // namespace

void survey_source(Context& context) {
  std::set<std::string> files = context.reading.files;
  files.insert(context.subject.sources.begin(), context.subject.sources.end());
  bool outside = context.subject.sources.empty() && !context.reading.declared_methods.empty();
  bool clock = false;
  for (const std::string& file : files) {
    const std::string text = llvm::sys::fs::is_regular_file(file) ? read_file(file) : "";
    clock =
        clock || text.find("::now") != std::string::npos || text.find("random_device") != std::string::npos;
    for (const llvm::StringRef line : lines_of(text)) {
      if (!line.ltrim().starts_with("#") || !line.contains("include")) continue;
      // Any header but the class's own and the C++ library's could do anything.
      const bool own =
          std::ranges::any_of(files, [&](const std::string& one) { return line.contains(file_name(one)); });
      outside = outside || (!own && (line.contains('.') || line.contains('/') ||
                                     has_word(line, "fstream filesystem cstdio cstdlib csignal ctime")));
    }
  }
  context.may_reach_outside = outside;
  context.may_read_clock = outside || clock;
}

std::string reason_to_leave_out(const Context& context, const Callee& callee) {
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
  if ((whole || from_list || swaps) && !takes_lock(context, function)) {
    return "few classes promise that assignment and swap are thread-safe; name it with --method to test it";
  }
  if (callee.is_friend && !is_offered_to_threads(context, function))
    return "it is a friend that is not seen to take a lock; name it with --method to test it";
  if (method != nullptr && method->getRefQualifier() == clang::RQ_RValue)
    return "it is for an object that is about to be destroyed";
  if (function.getNumParams() == callee.first_parameter && has_word(callee.name, "*begin *end") &&
      (function.getReturnType()->isPointerType() ||
       context.types.is_iterator(bare(function.getReturnType())))) {
    return "it returns an iterator, which another thread could invalidate";
  }
  if (has_word(callee.name, "*unlock") && belongs_to_lock(function) &&
      !function.getReturnType()->isBooleanType()) {
    return "only the thread that holds the lock may call it";
  }
  if (callee.name.ends_with("_locked") && !function.getReturnType()->isBooleanType())
    return "its name says that the caller holds the lock";
  if (function.hasAttr<clang::RequiresCapabilityAttr>())
    return "it is annotated as needing a lock that the caller holds";
  if (function.isPureVirtual() && context.has_stand_in_subject)
    return "it is pure virtual; name a class that implements it with --class";
  if (function.isNoReturn()) return "it never returns";
  return "";
}

std::string reason_to_run_alone(const Context& context, const Callee& callee,
                                const std::vector<Callee>& all) {
  if (has_word(callee.name,
               "unsafe unsynchronized unsynchronised unsync unlocked nolock unguarded nonatomic"))
    return "by its name";
  if (is_documented_unsafe(*callee.declared)) return "by its comment";
  // The harness locks and unlocks in one call, so to these it would seem not to be atomic.
  const bool is_lock =
      std::ranges::any_of(all, [&](const Callee& other) { return unlock_of(other, all) != nullptr; });
  if (is_lock && has_word(callee.name, "locked held owner owns owned readers writers") &&
      context.record != nullptr)
    return "it tells the state of the lock";
  return "";
}

const Callee* unlock_of(const Callee& callee, const std::vector<Callee>& all) {
  const QualType result = callee.function->getReturnType();
  if (!is_lock_name(callee.name) || has_word(callee.name, "*unlock is free") ||
      (!result->isScalarType() && !result->isVoidType()))
    return nullptr;
  // A try waits for nobody, so it is known by the lock beside it.
  const auto excludes = [&](const Callee& other) {
    return (&other == &callee || has_word(callee.name, "try trylock")) && is_lock_name(other.name) &&
           excludes_others(*other.function);
  };
  if (std::ranges::none_of(all, excludes)) return nullptr;
  const Callee* general = nullptr;
  for (const Callee& other : all) {
    if (!has_word(other.name, "*unlock") || has_word(other.name, "lock")) continue;
    // One that can refuse may be called by anyone.
    if (other.function->getReturnType()->isBooleanType()) continue;
    if (lock_mode(other.name) == lock_mode(callee.name)) return &other;
    const std::vector<std::string> mode = lock_mode(other.name);
    const auto in_lock = [&](const std::string& word) { return has_word(callee.name, word); };
    if (general == nullptr && std::ranges::all_of(mode, in_lock)) general = &other;
  }
  return general;
}

void pair_with_unlock(const Callee& lock, const Callee& unlock, const Pattern& receiver,
                      Operation& operation) {
  const QualType result = lock.function->getReturnType();
  // The unlock of a lock per key takes the key again.
  const bool keyed = unlock.function->getMinRequiredArguments() > unlock.first_parameter;
  const std::string arguments = keyed ? "$*" : "";
  const std::string release = unlock.first_parameter > 0
                                  ? concat(unlock.name, "(std::addressof($o), ", keyed ? "$*)" : ")")
                                  : concat(receiver, ".", unlock.name, "(", arguments, ")");
  // A race on the guarded variable shows that two threads held the lock at once.
  const bool shared = has_word(lock.name, "shared read* rdlock rlock tryrdlock upgrad*");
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
