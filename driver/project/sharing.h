// Which classes, handles and modules are meant to be shared between threads.
//
// RacerD (Blackshear and others, 2018) takes any use of a lock for a sign of it. That would take in every
// class that writes to a log. Here only synchronisation on an object's own state counts; and a class that
// merely holds a shared one counts if it hands most of its work on and changes little itself.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "project/index.h"

namespace heddle {

// The strongest first.
enum class Sign : uint8_t {
  Locks,
  Comment,
  Annotation,
  Waits,
  Atomics,
  Threads,
  Implementation,
  Delegation,
  None
};

// "it locks"
const char* sign_text(Sign sign);

class Sharing {
 public:
  explicit Sharing(const ProjectIndex& index);

  Sign of_class(const ClassFacts& one);
  // Of the free functions that a header declares.
  Sign of_module(const std::string& header);

  bool has_unlock(const ClassFacts& one) const;
  bool locks(const FunctionFacts& function) { return (summary_of(function).effects.self & kLocks) != 0; }

  // What callers can call: public methods, inherited ones too, or the functions of a handle.
  std::vector<const FunctionFacts*> interface_of(const ClassFacts& one) const;
  const std::map<std::string, std::vector<const FunctionFacts*>>& modules() const { return modules_; }
  // What the project runs in threads that it starts.
  std::set<const FunctionFacts*> run_in_threads() const;

 private:
  // A call that leaves the class.
  struct Handover {
    const FunctionFacts* callee;
    Root target;

    auto operator<=>(const Handover&) const = default;
  };

  // With what its helpers do.
  struct Summary {
    Effects effects;
    std::set<Handover> handovers;
  };

  // Of an interface's functions.
  struct Tally {
    size_t functions = 0;
    size_t safe = 0;     // They synchronise, or hand over to what does.
    size_t writers = 0;  // They write without that.
  };

  const Summary& summary_of(const FunctionFacts& function);
  void add_call(const FunctionFacts& caller, const FunctionFacts& callee, Root target, Summary& summary);
  bool is_helper_of(const FunctionFacts& caller, const FunctionFacts& callee) const;
  bool is_shared(const FunctionFacts& function);
  bool is_guard(const ClassFacts& one);
  Tally tally(const std::vector<const FunctionFacts*>& functions, bool is_module);
  Sign own_sign(const ClassFacts& one, const std::vector<const FunctionFacts*>& interface);
  Sign decide_class(const ClassFacts& one);

  const ProjectIndex& index_;
  std::map<std::string, std::vector<const FunctionFacts*>> modules_;
  // An entry that is still being worked out holds nothing, which ends a recursion.
  std::map<const FunctionFacts*, Summary> summaries_;
  std::map<std::string, Sign> signs_;
};

}  // namespace heddle
