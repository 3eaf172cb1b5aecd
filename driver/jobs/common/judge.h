// Decides whether an outcome of a test is one that its calls could also have had one after another.
//
// This is linearizability as Line-Up checks it (Burckhardt, Dern, Musuvathi and Tan, PLDI 2010): the class is
// its own specification, and a call that stays blocked must also block serially. Line-Up runs every serial
// order first; here only those run that Wing and Gong's search asks for. Calls that complete by meeting one
// another, classes with threads of their own, and the weaker contracts are additions.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "heddle/abi/protocol.h"
#include "jobs/common/serial_orders.h"

namespace heddle {

struct CallRule {
  bool approximate = false;
  bool may_fail = false;
};

struct TestRules {
  EncodedScenario scenario;
  std::optional<EncodedScenario> reference;  // The same calls on a sequential class, to take results from.
  std::vector<CallRule> calls;               // Indexed as Outcome::calls.
  bool quiescent = false;  // Only a moment at which no call runs orders the calls around it.
  bool owns_threads = false;
  uint64_t schedules = 64;  // Of each serial order, where it has more than one.
};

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

// Whether a result says that the call did nothing: false, an empty optional, `busy`.
bool looks_like_refusal(const CallResult& call);

class Judge {
 public:
  // Serial orders take their limits, points and seed from `plan`.
  Judge(TestRules rules, Plan plan, Runner runner);

  // Saves round trips: runs the likeliest witnesses of all these in one request.
  void prepare(const std::vector<Outcome>& outcomes);
  Verdict judge(const Outcome& outcome);

  // The rules, with the calls made approximate whose results the time that the outcome took could change.
  const TestRules& rules_for(const Outcome& outcome);
  // All those that it has made so.
  const std::set<uint32_t>& clock_dependent() const { return clock_dependent_; }

  // Then nothing that the test shows, races included, is the class's fault.
  bool fails_serially();
  // The orders of all calls, each of them run (a sample, if there are very many).
  SerialOrders& every_order() { return every_order(rules_.reference ? Side::Reference : Side::Class); }

 private:
  // Glancing is Exploring with a few schedules: enough to acquit most outcomes, and never to convict one.
  enum class Side : uint8_t { Class, Reference, Exploring, Glancing };

  SerialOrders& orders(const Layout& layout, Side side);
  SerialOrders& every_order(Side side);
  Side specification(const Outcome& outcome) const;
  Side likeliest_side(const Outcome& outcome) const;
  std::vector<uint32_t> refusals_in(const Outcome& outcome) const;
  std::vector<Layout> layouts_for(const Outcome& outcome) const;
  bool has_plain_witness(const Outcome& outcome, const TestRules& rules);
  Ruling explain(const Outcome& outcome);
  Verdict blame(const Outcome& outcome);

  TestRules rules_;
  Plan plan_;
  Runner runner_;
  Layout layout_;
  std::map<std::pair<Layout, Side>, SerialOrders> orders_;
  std::set<const SerialOrders*> complete_;  // Those of which every order has run.
  std::map<uint64_t, TestRules> rules_by_time_;
  std::set<uint32_t> clock_dependent_;
  std::optional<bool> fails_serially_;
};

}  // namespace heddle
