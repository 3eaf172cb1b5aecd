// Decides whether an outcome of a test is one that its calls could also have had one after another.
//
// This is linearizability as Line-Up checks it (Burckhardt, Dern, Musuvathi and Tan, PLDI 2010): the class is
// its own specification, and a call that stays blocked must also block serially. Line-Up runs every serial
// order first; here only those run that Wing and Gong's search asks for. Calls that complete by meeting one
// another, classes with threads of their own, and the weaker contracts are additions.
//
// After a stale load, real time says nothing of what a call has seen (compare Relinche: Golovin,
// Kokologiannakis and Vafeiadis, POPL 2025). Then only the calls that changed something need a serial order.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "classes/serial_orders.h"
#include "classes/variation.h"
#include "heddle/abi/protocol.h"
#include "scenario/model.h"

namespace heddle {

struct CallRule {
  bool approximate = false;
  bool may_fail = false;
  bool is_const = false;
  bool is_invariant = false;
  bool is_private_state = false;  // Approximate for the judge, but two versions must agree on it.
  bool may_show_more = false;     // A serial result may have further parts.
  ResultKind result = ResultKind::Void;
};

// See batches.h.
struct Batch {
  std::vector<ScenarioCall> elements;  // A call for each. Empty if it cannot be given a single one.
  std::string output;                  // The name of the range, if the call fills it.
};

struct TestRules {
  EncodedScenario scenario;
  std::optional<EncodedScenario> reference;  // The same calls on a sequential class, to take results from.
  std::vector<CallRule> calls;               // Indexed as Outcome::calls.
  bool quiescent = false;  // Only a moment at which no call runs orders the calls around it.
  bool owns_threads = false;
  uint64_t schedules = 64;  // Of each serial order, where it has more than one.
  bool watchdogs = false;   // A failure after a long wait was cut short counts too.
  bool has_timer = false;
  bool calls_back = false;  // Then a call that blocks serially may wait for itself.
  std::set<std::pair<uint32_t, uint32_t>> waits = {};  // A call, and one that it waits for.
  uint32_t objects = 0;  // The calls at the start of the prefix that construct or set up.
  std::map<uint32_t, Batch> batches = {};
  // Of the calls that an experiment has made approximate. What did not vary is still compared.
  Variations variations = {};
  RuleSet enabled = RuleSet();
};

// Whether a serial result of the call stands for the one that was seen.
bool results_match(const TestRules& rules, uint32_t call, const CallResult& seen, const CallResult& serial);

enum class Ruling : uint8_t {
  Fine,
  Undecided,     // The execution met a limit, or its results cannot be trusted.
  CallersFault,  // The test also fails when its calls run one after another.
  Fails,         // The ending is a fault.
  Hangs,
  Throws,  // What no serial order throws.
  WrongResults,
};

struct Verdict {
  Ruling ruling = Ruling::Fine;
  Sequence blamed = {};  // The calls that hang or throw, or whose result no serial order gives. May be empty.

  bool is_fault() const { return ruling > Ruling::CallersFault; }
};

class Judge {
 public:
  // Serial orders take their limits, points and seed from `plan`.
  Judge(TestRules rules, Plan plan, Runner runner);

  // The orders that explain most outcomes.
  SerialOrders& likeliest_orders() { return orders(layout_, likeliest_side({})); }
  // Saves round trips: runs the likeliest witnesses of all these in one request.
  void prepare(const std::vector<const Outcome*>& outcomes);
  Verdict judge(const Outcome& outcome);

  // The rules, with the calls made approximate whose results change with addresses, or with the time that the
  // outcome took.
  const TestRules& rules_for(const Outcome& outcome);
  // The rules that have left something out so far, each with the call.
  const std::set<std::pair<Rule, uint32_t>>& fired() const { return fired_; }

  // Then nothing that the test shows, races included, is the class's fault.
  bool fails_serially();
  // The orders of all calls, each of them run (a sample, if there are very many).
  SerialOrders& every_order() { return every_order(rules_.reference ? Side::Reference : Side::Class); }

 private:
  // Sampled is Exploring with four schedules. It can find a witness, but cannot show that there is none.
  enum class Side : uint8_t { Class, Reference, Exploring, Sampled };

  SerialOrders& orders(const Layout& layout, Side side);
  SerialOrders& every_order(Side side);
  Side specification(const Outcome& outcome) const;
  Side likeliest_side(const Outcome& outcome) const;
  bool may_be_stale(const Outcome& outcome, uint32_t call);
  bool has_refused(const Outcome& outcome, uint32_t call);
  std::vector<uint32_t> refusals_in(const Outcome& outcome);
  std::vector<Layout> layouts_for(const Outcome& outcome);
  Experiments& experiments();
  void leave_out(Variations found, TestRules& rules);
  const TestRules& timed_rules(const Outcome& outcome);
  bool try_addresses();
  bool try_closest_orders(const Outcome& outcome);
  bool has_plain_witness(const Outcome& outcome, const TestRules& rules);
  bool has_blocking_call(Side side);
  Ruling find_order(const Outcome& outcome);
  Ruling find_order_of_elements(const Outcome& outcome);
  Ruling explain(const Outcome& outcome);
  Verdict blame(const Outcome& outcome);
  Verdict judge_results(const Outcome& outcome);
  Verdict judge_weak(Outcome outcome);

  TestRules rules_;
  Plan plan_;
  Runner runner_;
  Layout layout_;
  std::map<std::pair<Layout, Side>, SerialOrders> orders_;
  std::set<const SerialOrders*> complete_;  // Those of which every order has run.
  std::map<uint64_t, TestRules> rules_by_time_;
  std::optional<Experiments> experiments_;
  bool tried_addresses_ = false;
  bool may_block_ = true;
  std::map<std::pair<uint32_t, std::string>, bool> refusals_;       // By the call and what it returned.
  std::map<std::pair<uint32_t, std::string>, bool> stale_results_;  // Likewise.
  std::unique_ptr<Judge> judge_of_hangs_;                           // It compares no results.
  std::map<std::string, std::unique_ptr<Judge>> split_judges_;      // By Split::name.
  std::set<std::pair<Rule, uint32_t>> fired_;
  std::optional<bool> fails_serially_;
};

}  // namespace heddle
