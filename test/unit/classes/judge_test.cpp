// The judge, against classes that are modelled here so that no worker is needed.
#include "classes/judge.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <deque>
#include <string>
#include <vector>

#include "support/random.h"
#include "support/text.h"

namespace heddle {
namespace {

enum Method : uint8_t { kPush, kPop, kTake, kSize, kFront, kClose, kCloseOne, kRudeTake, kMeet };

struct ModelCall {
  Method method;
  std::string value = {};
};
using Threads = std::vector<std::vector<ModelCall>>;

// A queue whose take waits, and an exchanger. Runs serial orders as the runtime does.
class ModelClass {
 public:
  static Outcome run(const EncodedScenario& scenario, const SerialOrder& order) {
    ModelClass model;
    for (const auto& thread : scenario.threads)
      model.calls_.insert(model.calls_.end(), thread.begin(), thread.end());
    model.outcome_.calls.resize(model.calls_.size());
    const Layout layout = layout_of(scenario);
    std::vector<size_t> made(layout.size());
    for (const uint16_t thread : order) {
      const bool busy = std::ranges::any_of(
          model.waiting_, [&](uint32_t call) { return model.outcome_.calls[call].thread == thread + 1; });
      if (!busy && model.outcome_.ending == Ending::Completed)
        model.start(layout[thread][made[thread]++], thread);
    }
    if (model.outcome_.ending == Ending::Completed && !model.waiting_.empty())
      model.outcome_.ending = Ending::Blocked;
    return model.outcome_;
  }

 private:
  void start(uint32_t index, uint16_t thread) {
    CallResult& result = outcome_.calls[index];
    result = {CallStatus::Unfinished, false, ++tick_, UINT32_MAX, static_cast<ThreadId>(thread + 1), ""};
    const std::string& value = calls_[index].arguments;
    switch (calls_[index].thunk) {
      case kPush:
        items_.push_back(value);
        end(index, "");
        wake(1);
        break;
      case kPop: end(index, items_.empty() ? "nullopt" : pop()); break;
      case kSize: end(index, std::to_string(items_.size())); break;
      case kClose:
        closed_ = true;
        end(index, "");
        wake(waiting_.size());
        break;
      case kCloseOne:
        closed_ = true;
        end(index, "");
        wake(1);
        break;
      case kFront: items_.empty() ? crash(result) : end(index, items_.front()); break;
      case kMeet: waiting_.empty() ? wait(index) : meet(index); break;
      default: items_.empty() && !closed_ ? wait(index) : end(index, items_.empty() ? "closed" : pop());
    }
  }

  void end(uint32_t index, std::string text, CallStatus status = CallStatus::Returned) {
    outcome_.calls[index].status = status;
    outcome_.calls[index].end = ++tick_;
    outcome_.calls[index].text = std::move(text);
  }

  void wait(uint32_t index) {
    outcome_.calls[index].was_stuck = true;
    waiting_.push_back(index);
  }

  void wake(size_t count) {
    for (; count > 0 && !waiting_.empty(); --count, waiting_.pop_front()) {
      const bool throws = items_.empty() && calls_[waiting_.front()].thunk == kRudeTake;
      end(waiting_.front(), items_.empty() ? "closed" : pop(),
          throws ? CallStatus::Threw : CallStatus::Returned);
    }
  }

  void meet(uint32_t index) {
    end(index, calls_[waiting_.front()].arguments);
    end(waiting_.front(), calls_[index].arguments);
    waiting_.pop_front();
  }

  void crash(const CallResult& call) {
    outcome_.ending = Ending::Crash;
    outcome_.thread = call.thread;
  }

  std::string pop() {
    std::string item = items_.front();
    items_.pop_front();
    return item;
  }

  std::vector<ScenarioCall> calls_;
  Outcome outcome_;
  uint32_t tick_ = 0;
  std::deque<std::string> items_;
  std::deque<uint32_t> waiting_;
  bool closed_ = false;
};

TestRules rules_of(const Threads& threads) {
  TestRules rules;
  for (const std::vector<ModelCall>& thread : threads) {
    std::vector<ScenarioCall>& calls = rules.scenario.threads.emplace_back();
    for (const ModelCall& call : thread) calls.push_back({call.method, call.value});
    rules.calls.resize(rules.calls.size() + thread.size());
  }
  return rules;
}

Verdict verdict_on(const TestRules& rules, const Outcome& outcome, size_t* orders_run = nullptr) {
  const Runner runner = [&](const Request& request) {
    Response response;
    for (const SerialOrder& order : request.serial_orders) {
      response.outcomes.push_back(ModelClass::run(request.scenario, order));
      response.outcomes.back().serial_order = static_cast<uint32_t>(response.outcomes.size() - 1);
    }
    if (orders_run != nullptr) *orders_run += request.serial_orders.size();
    return response;
  };
  Judge judge(rules, {}, runner);
  judge.prepare({&outcome});
  return judge.judge(outcome);
}

CallResult gave(std::string text, uint32_t begin = 1, uint32_t end = 99) {
  return {CallStatus::Returned, false, begin, end, 0, std::move(text)};
}
CallResult threw(std::string text) { return {CallStatus::Threw, false, 1, 99, 0, std::move(text)}; }
CallResult blocked() { return {CallStatus::Unfinished, false, 1, UINT32_MAX, 0, ""}; }

Outcome outcome_of(std::vector<CallResult> calls) {
  Outcome outcome;
  outcome.ending = std::ranges::all_of(calls, has_ended) ? Ending::Completed : Ending::Blocked;
  outcome.calls = std::move(calls);
  return outcome;
}

Ruling ruling_on(const Threads& threads, std::vector<CallResult> calls) {
  return verdict_on(rules_of(threads), outcome_of(std::move(calls))).ruling;
}

TEST(Judge, OverlappingCallsMayTakeEffectInEitherOrder) {
  EXPECT_EQ(ruling_on({{{kPush, "7"}}, {{kPop}}}, {gave(""), gave("7")}), Ruling::Fine);
  EXPECT_EQ(ruling_on({{{kPush, "7"}}, {{kPop}}}, {gave(""), gave("nullopt")}), Ruling::Fine);
}

TEST(Judge, OneItemCannotBePoppedTwice) {
  EXPECT_EQ(ruling_on({{{kPush, "7"}}, {{kPop}}, {{kPop}}}, {gave(""), gave("7"), gave("7")}),
            Ruling::WrongResults);
}

TEST(Judge, ACallThatHasReturnedHasTakenEffect) {
  EXPECT_EQ(ruling_on({{{kPush, "7"}}, {{kPop}}}, {gave("", 1, 2), gave("nullopt", 3, 4)}),
            Ruling::WrongResults);
}

TEST(Judge, QuiescenceOrdersCallsOnlyAcrossAnIdleMoment) {
  TestRules rules = rules_of({{{kPush, "7"}}, {{kPop}}, {{kSize}}});
  rules.quiescent = true;
  EXPECT_EQ(verdict_on(rules, outcome_of({gave("", 2, 3), gave("nullopt", 4, 5), gave("0", 1, 6)})).ruling,
            Ruling::Fine);
  EXPECT_TRUE(
      verdict_on(rules, outcome_of({gave("", 2, 3), gave("nullopt", 5, 6), gave("0", 1, 4)})).is_fault());
}

TEST(Judge, AnExceptionThatNoOrderThrowsIsBlamedOnItsCall) {
  const Verdict verdict =
      verdict_on(rules_of({{{kPush, "7"}}, {{kPop}}}), outcome_of({gave(""), threw("oops")}));
  EXPECT_EQ(verdict.ruling, Ruling::Throws);
  EXPECT_EQ(verdict.blamed, Sequence{1});
}

TEST(Judge, ACallMayStayBlockedOnlyIfItWouldAlone) {
  const Threads threads = {{{kPush, "7"}}, {{kTake}}, {{kTake}}};
  EXPECT_EQ(ruling_on(threads, {gave(""), gave("7"), blocked()}), Ruling::Fine);
  EXPECT_EQ(ruling_on(threads, {gave(""), blocked(), blocked()}), Ruling::Hangs);
}

TEST(Judge, ALostWakeUpIsAFaultEvenIfASerialOrderLosesItToo) {
  EXPECT_EQ(ruling_on({{{kTake}}, {{kTake}}, {{kCloseOne}}}, {gave("closed"), blocked(), gave("")}),
            Ruling::Hangs);
}

TEST(Judge, WhatOnlyAWokenCallThrowsIsAFault) {
  EXPECT_EQ(ruling_on({{{kRudeTake}}, {{kClose}}}, {threw("closed"), gave("")}), Ruling::Throws);
}

TEST(Judge, CallsMayCompleteByMeeting) {
  const Threads threads = {{{kMeet, "1"}}, {{kMeet, "2"}}, {{kMeet, "3"}}};
  EXPECT_EQ(ruling_on(threads, {gave("3"), blocked(), gave("1")}), Ruling::Fine);
  EXPECT_NE(ruling_on(threads, {gave("3"), blocked(), gave("2")}), Ruling::Fine);
  EXPECT_EQ(ruling_on({{{kMeet, "1"}}, {{kMeet, "2"}}}, {blocked(), blocked()}), Ruling::Hangs);
}

TEST(Judge, ACrashThatASerialOrderHasIsTheCallersFault) {
  Outcome crash = outcome_of({gave(""), blocked()});
  crash.ending = Ending::Crash;
  EXPECT_EQ(verdict_on(rules_of({{{kPush, "7"}}, {{kFront}}}), crash).ruling, Ruling::CallersFault);
  EXPECT_EQ(verdict_on(rules_of({{{kPush, "7"}}, {{kPop}}}), crash).ruling, Ruling::Fails);
}

TEST(Judge, ACallThatMayFailMustOverlapAnotherAndSaySo) {
  TestRules rules = rules_of({{{kPush, "7"}, {kPop}}, {{kSize}}});
  rules.calls[1] = {.may_fail = true, .result = ResultKind::Optional};
  EXPECT_EQ(verdict_on(rules, outcome_of({gave("", 1, 2), gave("nullopt", 4, 5), gave("1", 3, 6)})).ruling,
            Ruling::Fine);
  EXPECT_TRUE(
      verdict_on(rules, outcome_of({gave("", 1, 2), gave("nullopt", 3, 4), gave("1", 5, 6)})).is_fault());
  EXPECT_TRUE(verdict_on(rules, outcome_of({gave("", 1, 2), gave("8", 4, 5), gave("1", 3, 6)})).is_fault());
}

TEST(Judge, AnItemIsNoFailureWhateverItLooksLike) {
  for (const char* item : {"non-null", "item(1)", "some", "0", "-1", "false", "\"\""}) {
    TestRules rules = rules_of({{{kPush, item}}, {{kPop}}, {{kPop}}});
    rules.calls[1] = rules.calls[2] = {.may_fail = true, .result = ResultKind::Optional};
    EXPECT_TRUE(verdict_on(rules, outcome_of({gave(""), gave(item), gave(item)})).is_fault()) << item;
  }
}

// Two calls, each of which returns a number from `outside`, and its place in the order.
struct TwoCalls {
  explicit TwoCalls(std::function<uint64_t(const Plan&)> outside, const RuleSet& enabled = RuleSet()) {
    TestRules rules = rules_of({{{kSize}}, {{kSize}}});
    rules.enabled = enabled;
    judge.emplace(rules, Plan(), [outside = std::move(outside)](const Request& request) {
      Response response;
      for (const SerialOrder& order : request.serial_orders) {
        Outcome& outcome = response.outcomes.emplace_back(outcome_of({gave(""), gave("")}));
        outcome.serial_order = static_cast<uint32_t>(response.outcomes.size() - 1);
        for (size_t place = 0; place < order.size(); ++place)
          outcome.calls[order[place]].text = concat(outside(request.plan), ", ", place);
      }
      return response;
    });
  }

  Ruling ruling_on(const char* first, const char* second) {
    Outcome outcome = outcome_of({gave(first), gave(second)});
    outcome.elapsed = 1000;
    return judge->judge(outcome).ruling;
  }

  std::optional<Judge> judge;
};

using Fired = std::set<std::pair<Rule, uint32_t>>;

TEST(Judge, OnlyThePartOfAResultThatVariesIsLeftOut) {
  const auto clock = [](const Plan& plan) { return plan.pause; };
  TwoCalls calls(clock);
  EXPECT_EQ(calls.ruling_on("7, 0", "8, 1"), Ruling::Fine);
  EXPECT_EQ(calls.ruling_on("7, 0", "8, 0"), Ruling::WrongResults);
  EXPECT_EQ(calls.judge->fired(), (Fired{{Rule::Clock, 0}, {Rule::Clock, 1}}));
  EXPECT_EQ(TwoCalls(clock, RuleSet({"clock"})).ruling_on("7, 0", "8, 1"), Ruling::WrongResults);
}

TEST(Judge, TheClockIsBlamedOnlyIfTwoRunsWithTheSameClockAgree) {
  const auto file = [count = std::make_shared<uint64_t>(100)](const Plan& /*plan*/) { return ++*count; };
  TwoCalls calls(file);
  EXPECT_EQ(calls.ruling_on("7, 0", "8, 1"), Ruling::Fine);
  EXPECT_EQ(calls.ruling_on("7, 0", "8, 0"), Ruling::WrongResults);
  EXPECT_EQ(calls.judge->fired(), (Fired{{Rule::Unrepeatable, 0}, {Rule::Unrepeatable, 1}}));
  EXPECT_EQ(TwoCalls(file, RuleSet({"unrepeatable"})).ruling_on("7, 0", "8, 1"), Ruling::WrongResults);
}

TEST(Judge, ApproximateAndUnreliableResultsAreNotHeldAgainstTheClass) {
  TestRules rules = rules_of({{{kPush, "7"}}, {{kSize}}});
  Outcome outcome = outcome_of({gave(""), gave("-1")});
  outcome.results_unreliable = true;
  EXPECT_EQ(verdict_on(rules, outcome).ruling, Ruling::Undecided);
  rules.calls[1].approximate = true;
  EXPECT_EQ(verdict_on(rules, outcome_of({gave(""), gave("-1")})).ruling, Ruling::Fine);
}

TEST(Judge, AnOutcomeThatIsSerialAlreadyCostsOneOrder) {
  const std::vector<ModelCall> thread = {{kPush, "1"}, {kPop}, {kSize}};
  const TestRules rules = rules_of({thread, thread, thread});
  size_t orders = 0;
  EXPECT_EQ(verdict_on(rules, ModelClass::run(rules.scenario, {2, 0, 1, 1, 0, 2, 2, 1, 0}), &orders).ruling,
            Ruling::Fine);
  EXPECT_EQ(orders, 1U);
}

// The definition, tried on every order.
bool is_linearizable(const TestRules& rules, const Outcome& outcome, SerialOrder order) {
  std::ranges::sort(order);
  do {
    const Outcome serial = ModelClass::run(rules.scenario, order);
    bool fits = std::ranges::equal(serial.calls, outcome.calls, same_result);
    for (size_t one = 0; one < order.size(); ++one) {
      for (size_t other = 0; other < order.size(); ++other) {
        fits &= outcome.calls[one].end >= outcome.calls[other].begin ||
                serial.calls[one].end < serial.calls[other].begin;
      }
    }
    if (fits) return true;
  } while (std::ranges::next_permutation(order).found);
  return false;
}

TEST(Judge, AgreesWithTheDefinitionOnRandomHistories) {
  Random random(1);
  int faults = 0;
  for (int round = 0; round < 300; ++round) {
    Threads threads(2 + random.below(2));
    SerialOrder order;
    for (size_t thread = 0; thread < threads.size(); ++thread) {
      for (uint64_t left = 1 + random.below(2); left > 0; --left) {
        threads[thread].push_back(
            {random.pick(std::vector{kPush, kPop, kSize}), std::to_string(order.size())});
        order.push_back(static_cast<uint16_t>(thread));
      }
    }
    // The results of one order, with the times of another, stretched.
    const TestRules rules = rules_of(threads);
    random.shuffle(order);
    Outcome outcome = ModelClass::run(rules.scenario, order);
    random.shuffle(order);
    const Outcome timed = ModelClass::run(rules.scenario, order);
    for (size_t call = 0; call < order.size(); ++call) {
      outcome.calls[call].begin = timed.calls[call].begin;
      outcome.calls[call].end = timed.calls[call].end + (2 * static_cast<uint32_t>(random.below(2)));
    }
    const bool fault = verdict_on(rules, outcome).is_fault();
    ASSERT_EQ(fault, !is_linearizable(rules, outcome, order)) << "round " << round;
    faults += fault ? 1 : 0;
  }
  EXPECT_GT(faults, 30);
}

}  // namespace
}  // namespace heddle
