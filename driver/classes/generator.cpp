#include "classes/generator.h"

#include <algorithm>
#include <utility>

#include "classes/examine.h"
#include "classes/protocol.h"
#include "classes/value_mining.h"
#include "scenario/edit.h"
#include "scenario/encoding.h"
#include "scenario/parser.h"
#include "scenario/shard.h"
#include "scenario/text.h"
#include "support/error.h"
#include "support/text.h"

namespace heddle {
namespace {

constexpr Shape kDefaultShape = {.threads = 4, .calls = 3};
// Work is in the units of work_of: about a hundred million to the second.
constexpr uint64_t kRoundWork = 1'000'000;  // For each worker.
constexpr uint64_t kMostRoundSize = 64;
constexpr uint64_t kHeadStart = 250'000;
constexpr uint64_t kPairExecutions = 128;
constexpr uint64_t kExecutionsPerCall = 12;
// A test ends early once this share of its executions in a row has shown nothing new.
constexpr uint64_t kRepeatsOfPairOneIn = 4;
constexpr uint64_t kRepeatsOneIn = 6;
constexpr uint64_t kLeastExecutions = 16;
constexpr uint64_t kTestEvents = 1'500'000;
constexpr uint64_t kMostBoost = 32;
constexpr uint64_t kTestsPerStage = 100;
constexpr uint64_t kTestsBeforeRareCode = 24;
constexpr uint64_t kFirstLoneCallers = 8;
constexpr uint64_t kStatesUntilStale = 24;
constexpr double kLeastShareFinished = 0.25;
constexpr double kExpensiveChance = 0.002;
constexpr size_t kMostCorpusTests = 256;
constexpr uint64_t kLargerTestsPerLifetimeTest = 16;
constexpr size_t kDeepestCallback = 2;
constexpr uint32_t kLongestThread = 70;
constexpr uint32_t kCrossedTestsOfAMethod = 4;
constexpr uint64_t kLongCallFactor = 10;
constexpr uint64_t kLongTeardown = 20'000;  // Events.
constexpr double kLongTeardownChance = 0.05;
constexpr double kWindowChance = 0.15;

Shape most_of(const ClassOptions& options) {
  return {options.threads != 0 ? options.threads : kDefaultShape.threads,
          options.calls != 0 ? options.calls : kDefaultShape.calls};
}

size_t method_calls_in_threads(const ClassModel& model, const Scenario& scenario) {
  return scenario.concurrent_calls() -
         std::ranges::count_if(scenario.threads, [&](const std::vector<Step>& thread) {
           return model.operations[thread.back().operation].destroys_object();
         });
}

}  // namespace

Generator::Generator(ClassUnderTest& subject, Guidance guidance)
    : subject_(subject),
      guidance_(guidance),
      random_(subject.plan(UINT64_MAX).seed),
      values_(subject.model()),
      tree_(subject, values_, random_),
      deep_(subject, tree_,
            subject.recipe().options.calls != 0 ? subject.recipe().options.calls : kLongestThread),
      method_stats_(subject),
      composer_(subject, values_, method_stats_, random_),
      expense_(subject.model()),
      most_(most_of(subject.recipe().options)),
      owns_threads_(tree_.starts_threads()),
      covered_(subject.sites().size() + 1) {
  // The faults of a class with threads of its own often need just one caller, which no pair is.
  clocks_[owns_threads_ ? kPairs : kLarger] = kHeadStart;
  clocks_[kDeep] = kHeadStart;
  has_long_teardown_ =
      !owns_threads_ && subject.contract().uses(Rule::LongTeardown) && measure_teardown() > kLongTeardown;
}

uint64_t Generator::measure_teardown() {
  Request request = replay_of({subject_.plan(0), encode(subject_.model(), tree_.scenario(0)), {}}, {});
  Worker& worker = subject_.explorer().worker();
  const uint64_t with = worker.run_uncharged(request).events;
  request.scenario.suffix.clear();
  return with - std::min(with, worker.run_uncharged(request).events);
}

// It would cost each execution far more than the calls do. Stand-ins are observed after it.
Teardown Generator::teardown_for(const Scenario& scenario) {
  if (!has_long_teardown_ || random_.chance(kLongTeardownChance)) return Teardown::Made;
  const std::vector<Step> steps = teardown_of(subject_.model(), scenario);
  const auto destroys = [&](const Step& step) {
    return subject_.model().operations[step.operation].destroys_object();
  };
  if (steps.empty() || !std::ranges::all_of(steps, destroys)) return Teardown::Made;
  subject_.contract().note(Rule::LongTeardown, steps.front().operation);
  return Teardown::LeftOut;
}

Generator::Activity Generator::choose_activity() {
  if (probed_.empty()) return kProbes;
  if (guidance_ == Guidance::Blind) return kLarger;
  const bool has_pairs = !pairs_.empty() && most_.threads > 1;
  Activity other = clocks_[kProbes] <= clocks_[kLarger] ? kProbes : kLarger;
  const bool has_deep_work =
      !tree_.starts_threads() && most_.threads > 1 && (has_deep_test() || deep_.has_work());
  if (!has_deep_work) clocks_[kDeep] = std::max(clocks_[kDeep], clocks_[other]);
  if (has_deep_work && clocks_[kDeep] < clocks_[other]) other = kDeep;
  if (has_pairs && clocks_[kPairs] <= clocks_[other]) return kPairs;
  if (!has_pairs) clocks_[kPairs] = clocks_[other];
  return other;
}

// An activity that still turns up something new gets a larger share.
void Generator::charge(Activity activity, uint64_t work) {
  const std::array<uint64_t, kActivities> weights = {probes_since_news_ < kStatesUntilStale ? 4U : 1U,
                                                     pairs_.has_fresh() ? 16U : 1U, 8U,
                                                     deep_.is_promising() ? 12U : 1U};
  clocks_[activity] += work / weights[activity];
  round_work_ += work;
}

std::vector<Test> Generator::next_round() {
  const uint64_t jobs = subject_.explorer().jobs();
  uint64_t& last_size = round_sizes_[activity_];
  last_size = round_work_ < kRoundWork * jobs ? std::min(last_size + 1, kMostRoundSize)
                                              : std::max<uint64_t>(last_size / 2, 1);
  round_work_ = 0;

  activity_ = choose_activity();
  // Looking for deep states and testing them get equal shares, unless there is new code to test.
  if (activity_ == kDeep && deep_.has_work() &&
      (!has_deep_test() || deep_search_work_ * (has_deep_test(Novelty::Code) ? 3 : 1) <= deep_test_work_)) {
    probe_deep_states();
    return {};
  }
  if (activity_ == kProbes) {
    probe_states(probed_.empty() ? 1
                                 : jobs * (probed_.size() < kStatesUntilStale ? 1 : round_sizes_[kProbes]));
    return {};
  }
  const uint64_t size = jobs * round_sizes_[activity_];
  const uint64_t most_executions =
      std::max<uint64_t>(subject_.explorer().budget().executions_left() / size, 1);
  const bool fresh = pairs_.has_fresh();
  std::vector<Test> tests;
  for (uint64_t tries = 0; tries < size; ++tries) {
    if (activity_ == kPairs && (pairs_.empty() || fresh != pairs_.has_fresh())) break;
    if (activity_ == kDeep && !has_deep_test()) break;
    charge(activity_, 100);
    Scenario scenario = next_test();
    if (scenario.threads.size() < (owns_threads_ ? 1 : 2) || !subject_.contract().allows(scenario)) continue;
    drop_unused_objects(subject_.model(), scenario);
    if (!is_ours(scenario)) continue;
    composer_.observe(scenario);
    if (skips_expensive(all_calls(subject_.model(), scenario))) continue;
    const bool systematic = is_worth_covering(scenario);
    Plan plan = plan_for(scenario, most_executions);
    const Teardown teardown = teardown_for(scenario);
    tests.push_back({std::move(scenario), std::move(plan), systematic, teardown});
  }
  return tests;
}

void Generator::learn(const Test& test, const std::vector<SiteId>& covered, Effort effort) {
  charge(activity_, effort.work);
  if (activity_ == kDeep) deep_test_work_ += effort.work;
  if (effort.executions >= kLeastExecutions)
    events_per_execution_ = ((7 * events_per_execution_) + (effort.events / effort.executions)) / 8 + 1;
  const size_t calls = test.scenario.concurrent_calls();
  if (!cover(covered) || activity_ == kDeep || calls > size_t{most_.threads} * most_.calls ||
      calls != method_calls_in_threads(subject_.model(), test.scenario))
    return;
  if (corpus_.size() < kMostCorpusTests) {
    corpus_.push_back(test.scenario);
  } else {
    corpus_[random_.below(corpus_.size())] = test.scenario;
  }
}

// A systematic search that does not finish has varied only the end of one schedule.
bool Generator::is_worth_covering(const Scenario& scenario) {
  return method_calls_in_threads(subject_.model(), scenario) <= 2 &&
         (share_finished_ >= kLeastShareFinished || random_.chance(kLeastShareFinished / 4));
}

void Generator::learn_whether_finished(bool finished) {
  share_finished_ += ((finished ? 1 : 0) - share_finished_) / 8;
}

void Generator::learn_refusals(const Scenario& scenario, const std::vector<Outcome>& outcomes) {
  for (const Outcome& outcome : outcomes) {
    for (size_t index = 0; outcome.refused && index < outcome.calls.size(); ++index) {
      const CallResult& call = outcome.calls[index];
      if (call.status == CallStatus::Unfinished && call.thread == outcome.thread)
        leave_out(all_calls(subject_.model(), scenario)[index].operation, outcome.message);
    }
  }
}

std::optional<Test> Generator::adopt(Scenario scenario, uint64_t most_executions) {
  if (probed_.empty()) probe_states(1);
  if (!subject_.contract().allows(scenario)) return std::nullopt;
  Plan plan = plan_for(scenario, most_executions);
  return Test{std::move(scenario), std::move(plan)};
}

Scenario Generator::read_scenario(const GivenScenario& given) {
  auto [scenario, has_suffix] =
      parse_scenario(subject_.model(), given.text, tree_.first_constructor(), given.origin);
  if (!subject_.contract().keeps_roles(scenario)) {
    throw Error(
        concat(given.origin, ": the test '", describe(subject_.model(), scenario),
               "' breaks the class's contract (--one-thread, --setup-only, or a rule that keeps a method "
               "out of the threads)"));
  }
  if (probed_.empty()) probe_states(1);
  if (!has_suffix) composer_.observe(scenario);
  return scenario;
}

void Generator::probe_states(size_t count) {
  std::vector<PrefixTree::StateId> states;
  std::vector<std::vector<Step>> calls;
  while (states.size() < count) {
    const PrefixTree::StateId state = states.emplace_back(tree_.next(tree_queue_));
    const Scenario scenario = tree_.scenario(state);
    const bool first_visit = visited_.insert(state).second;
    if (first_visit) probed_.push_back(state);
    calls.push_back(composer_.probes_for(scenario, first_visit && tree_.depth(state) == 0 ? 2 : 0));
    // A thread of the class's own could call back while the destructor runs.
    if (probed_.size() > 1 && !owns_threads_ && tree_.depth(state) <= kDeepestCallback &&
        guidance_ == Guidance::Guided)
      std::ranges::move(composer_.with_callbacks(scenario, std::vector(calls.back())),
                        std::back_inserter(calls.back()));
  }
  survey_states(states, std::move(calls));
}

void Generator::probe_deep_states() {
  uint64_t work = 0;
  std::vector<PrefixTree::StateId> states;
  std::vector<std::vector<Step>> calls;
  for (DeepStates::Found& found : deep_.explore(covered_, work)) {
    std::vector<Step>& probes =
        calls.emplace_back(composer_.probes_for(tree_.scenario(states.emplace_back(found.state)), 0));
    for (Step& call : found.next_calls) {
      if (std::ranges::count(probes, call) == 0) probes.push_back(std::move(call));
    }
  }
  charge(kDeep, work);
  deep_search_work_ += work;
  survey_states(states, std::move(calls));
}

void Generator::survey_states(const std::vector<PrefixTree::StateId>& states,
                              std::vector<std::vector<Step>> calls) {
  const size_t count = states.size();
  for (std::vector<Step>& of_state : calls)
    std::erase_if(of_state, [&](const Step& call) { return skips_expensive({call}); });
  const auto make = [&](size_t index, Worker& worker) {
    return survey(subject_, worker, tree_.scenario(states[index]), calls[index],
                  {.teardown = has_long_teardown_ || tree_.is_deep(states[index]) ? Teardown::LeftOut
                                                                                  : Teardown::Made});
  };
  auto surveys = subject_.explorer().map(count, make);
  if (count == 1 && states.front() == 0 && allow_long_calls(states.front(), surveys.front()))
    surveys = subject_.explorer().map(count, make);
  for (size_t index = 0; index < count; ++index) {
    if (const std::optional<Survey>& made = surveys[index]) absorb(states[index], *made);
  }
}

// As those of a table that takes each of 65,536 locks. False if no call is merely long.
bool Generator::allow_long_calls(PrefixTree::StateId state, const std::optional<Survey>& survey) {
  if (!survey) return false;
  const uint64_t limit = kLongCallFactor * subject_.plan(0).event_limit;
  std::map<uint32_t, const Probe*> plainest;
  for (const Probe& made : survey->probes) plainest.try_emplace(made.call.operation, &made);
  for (const auto& [method, made] : plainest) {
    if (!made->is_too_long || !probe(subject_, subject_.explorer().worker(), tree_.scenario(state),
                                     made->call, {.event_limit = limit})
                                   .extends())
      continue;
    subject_.allow_events(limit);
    return true;
  }
  return false;
}

void Generator::absorb(PrefixTree::StateId state, const Survey& survey) {
  // Its long prefix makes every probe and test of a deep state expensive, so they have a share of their own.
  const bool is_deep = tree_.is_deep(state);
  charge(is_deep ? kDeep : kProbes, survey.work + 1000);
  if (is_deep) deep_search_work_ += survey.work;
  ++probes_since_news_;
  std::set<uint64_t> with_new_code;  // Behaviours.
  const auto calls_back = [&](const Step& step) { return heddle::calls_back(subject_.model(), step); };
  const bool has_callback = std::ranges::any_of(tree_.scenario(state).prefix, calls_back);
  if (has_callback && fails_through_callback(survey)) {
    std::erase(probed_, state);
    plan_crossed_tests(state, survey);
    return;
  }
  if (guidance_ == Guidance::Guided && !is_deep) expense_.learn(survey.probes);
  for (const Probe& made : survey.probes) {
    if (!has_callback && !calls_back(made.call)) method_stats_.learn(made);
    owns_threads_ |= made.threads > 0;
    if (cover(made.footprint.sites)) {
      with_new_code.insert(made.behaviour);
      probes_since_news_ = 0;
      if (!is_deep && made.is_usable() && in_focus(made.call.operation))
        first_to_reach_.emplace_back(state, made.call);
    }
    if (guidance_ == Guidance::Blind || !method_stats_.is_worth_calling(made.call.operation)) continue;
    mine_values(subject_, made, values_);
    if (!expense_.is_expensive(made.call)) tree_.grow(state, made);
  }
  for (const auto& [one, other] : survey.independent) independent_.insert(std::minmax(one, other));
  for (const ProbePair& pair : survey.pairs) {
    const Step& first = survey.probes[pair.first].call;
    const Step& second = survey.probes[pair.second].call;
    if (!in_focus(first.operation) && !in_focus(second.operation)) continue;
    if (is_deep && !deep_.is_new(survey.probes[pair.first]) && !deep_.is_new(survey.probes[pair.second]))
      continue;
    if (method_stats_.weight(first.operation) == 0 || method_stats_.weight(second.operation) == 0) continue;
    const CallPair calls{state, first, second};
    // Larger tests grow from another shard's pair too.
    const bool is_foreign = subject_.options().shards > 1 && !is_ours(with_pair(calls));
    // Each method that a callback calls makes new kinds of pair, which must not hold up the plain ones.
    const bool is_deferred = pair.interference == Interference::Serialised || is_foreign ||
                             calls_back(first) || calls_back(second);
    const bool has_new_code = with_new_code.contains(survey.probes[pair.first].behaviour) ||
                              with_new_code.contains(survey.probes[pair.second].behaviour);
    (!is_deep       ? pairs_
     : has_new_code ? deep_pairs_
                    : further_deep_pairs_)
        .add(pair.key, is_deferred, calls, random_);
    for (const auto& [reader, writer] :
         {std::pair(pair.first, pair.second), std::pair(pair.second, pair.first)}) {
      if (!is_deep && writes_between_reads(survey.probes[writer].footprint, survey.probes[reader].footprint))
        windows_.add(pair.key + (reader < writer ? 1 : 0), false,
                     {state, survey.probes[reader].call, survey.probes[writer].call}, random_);
    }
  }
  if (guidance_ == Guidance::Guided) deep_.learn(state, survey.probes, with_new_code);
}

// A callback that makes a call fail or block even alone is the caller's fault.
bool Generator::fails_through_callback(const Survey& survey) const {
  return std::ranges::any_of(survey.probes, [&](const Probe& made) {
    const MethodStats& stats = method_stats_.of(made.call.operation);
    return made.ending == Ending::Blocked ? !stats.blocks
                                          : made.ending != Ending::Completed && stats.failures == 0;
  });
}

// A stored callback that blocks when it calls its own object runs under a lock. Two objects whose callbacks
// call each other then take their locks in opposite orders, and no serial order fails.
void Generator::plan_crossed_tests(PrefixTree::StateId state, const Survey& survey) {
  for (const Probe& made : survey.probes) {
    const uint32_t method = made.call.operation;
    if (made.ending != Ending::Blocked || method_stats_.of(method).blocks || !in_focus(method) ||
        crossed_tests_of_[method] == kCrossedTestsOfAMethod)
      continue;
    if (std::optional<Scenario> test = composer_.crossed(tree_.scenario(state), made.call)) {
      ++crossed_tests_of_[method];
      crossed_tests_.push_back(std::move(*test));
    }
  }
}

bool Generator::skips_expensive(const std::vector<Step>& calls) {
  const auto is_expensive = [&](const Step& call) { return expense_.is_expensive(call); };
  return std::ranges::any_of(calls, is_expensive) && !random_.chance(kExpensiveChance);
}

bool Generator::cover(const std::vector<SiteId>& sites) {
  bool grew = false;
  for (const SiteId site : sites) {
    if (site >= covered_.size() || covered_[site]) continue;
    covered_[site] = grew = true;
  }
  return grew;
}

bool Generator::is_ours(const Scenario& scenario) const {
  return shard_of(scenario, subject_.options().shards) == subject_.options().shard;
}

Scenario Generator::with_pair(const CallPair& pair) const {
  Scenario scenario = tree_.scenario(pair.state);
  for (const Step* call : {&pair.first, &pair.second})
    scenario.append(scenario.threads.emplace_back(), *call);
  return scenario;
}

bool Generator::has_deep_test(Novelty at_least) const {
  return deep_pairs_.has_fresh() || deep_.has_test(at_least) ||
         (at_least == Novelty::Path && further_deep_pairs_.has_fresh());
}

Scenario Generator::next_test() {
  if (guidance_ == Guidance::Blind) return blind_test();
  if (activity_ == kPairs) return with_pair(pairs_.pop());
  if (activity_ == kLarger) return larger_test();
  const Novelty novelty = has_deep_test(Novelty::Code) ? Novelty::Code : Novelty::Path;
  PairQueue& pairs = novelty == Novelty::Code ? deep_pairs_ : further_deep_pairs_;
  const bool takes_pair = pairs.has_fresh() && (!deep_.has_test(novelty) || random_.chance(0.5));
  return takes_pair ? with_pair(pairs.pop()) : deep_.next_test();
}

// Small shapes first, and always more often.
Shape Generator::random_shape() {
  const auto stage = static_cast<uint32_t>(std::min<uint64_t>(larger_tests_++ / kTestsPerStage, kMaxThreads));
  Shape shape = {2, 1};
  do {
    (random_.chance(0.5) ? shape.threads : shape.calls) += 1;
  } while (shape.threads + shape.calls < 5 + stage && random_.chance(0.6));
  // The limits themselves, which a user may have set far above these.
  if (stage > 4 && random_.chance(0.03)) shape = most_;
  if (owns_threads_ && (larger_tests_ <= kFirstLoneCallers || random_.chance(0.5)))
    shape = {1, 1 + static_cast<uint32_t>(random_.below(most_.calls))};
  return {std::min(shape.threads, most_.threads), std::min(shape.calls, most_.calls)};
}

// Code that took long to reach is reached by few tests, and so gets tests of its own (Böhme et al., AFLFast,
// CCS 2016). The later it was found, the more.
Scenario Generator::rare_code_test() {
  size_t index = 0;
  for (int draw = 0; draw < 3; ++draw) index = std::max<size_t>(index, random_.below(first_to_reach_.size()));
  Scenario scenario = tree_.scenario(first_to_reach_[index].first);
  scenario.append(scenario.threads.emplace_back(), first_to_reach_[index].second);
  const Shape shape = random_shape();
  composer_.fill(scenario, {std::min(shape.threads, 2U), std::min(shape.calls, 2U)});
  return scenario;
}

// Constructors and destructors in the threads.
Scenario Generator::lifetime_test() {
  const bool may_destroy = !subject_.recipe().options.destroy_after.empty();
  if (++lifetime_tests_ % (may_destroy ? 8 : 2) == 1) {
    Scenario scenario = starting_scenario(subject_.model(), {});
    composer_.construct_in_threads(scenario, tree_.constructors(), 2);
    return scenario;
  }
  std::vector<uint32_t> last_calls = subject_.model().methods();
  std::erase_if(last_calls,
                [&](uint32_t method) { return !subject_.contract().of(method).allows_destruction; });
  const CallPair* pair = random_.chance(last_calls.empty() ? 0.7 : 0.2) ? pairs_.sample(random_) : nullptr;
  Scenario scenario = pair != nullptr
                          ? with_pair(*pair)
                          : tree_.scenario(random_.chance(0.5) ? probed_.front() : random_.pick(probed_));
  if (pair == nullptr && !last_calls.empty()) {
    const Supply supply(subject_.model(), scenario);
    if (std::optional<Step> call = values_.random_step(random_.pick(last_calls), supply, random_))
      scenario.append(scenario.threads.emplace_back(), std::move(*call));
  }
  composer_.fill(scenario, {2, std::min(random_.chance(0.3) ? 2U : 1U, most_.calls)});
  drop_unused_objects(subject_.model(), scenario);
  composer_.destroy_in_thread(scenario);
  return scenario;
}

// Mostly round a call that reads something twice.
std::optional<Scenario> Generator::window_test() {
  const CallPair* window = random_.chance(0.8) ? windows_.sample(random_) : nullptr;
  const CallPair* pair = window != nullptr ? window : pairs_.sample(random_);
  if (pair == nullptr) return std::nullopt;
  Scenario scenario = with_pair(*pair);
  const bool first_changes = window == nullptr && method_stats_.of(pair->first.operation).writes;
  if (first_changes && (!method_stats_.of(pair->second.operation).writes || random_.chance(0.5)))
    std::ranges::reverse(scenario.threads);
  composer_.fill_window(scenario);
  return scenario;
}

Scenario Generator::larger_test() {
  if (!crossed_tests_.empty()) {
    Scenario test = std::move(crossed_tests_.back());
    crossed_tests_.pop_back();
    return test;
  }
  const bool may_destroy = !subject_.recipe().options.destroy_after.empty();
  const auto is_method = [&](uint32_t operation) {
    return subject_.model().operations[operation].kind == OperationKind::Method;
  };
  const bool wants_lifetimes = may_destroy || focus_.empty() || !std::ranges::all_of(focus_, is_method);
  if (!tree_.constructors().empty() && most_.threads > 1 && wants_lifetimes &&
      (lifetime_tests_ + 1) * (may_destroy ? 2 : kLargerTestsPerLifetimeTest) <= larger_tests_)
    return lifetime_test();
  if (most_.threads > 1 && most_.calls >= 3 && larger_tests_ > kTestsBeforeRareCode &&
      random_.chance(kWindowChance)) {
    if (std::optional<Scenario> scenario = window_test()) return std::move(*scenario);
  }
  if (!corpus_.empty() && random_.chance(0.2)) {
    Scenario scenario = random_.pick(corpus_);
    composer_.mutate(scenario, most_);
    return scenario;
  }
  if (larger_tests_ > kTestsBeforeRareCode && !first_to_reach_.empty() && random_.chance(0.4))
    return rare_code_test();
  const CallPair* pair = random_.chance(0.2) ? nullptr : pairs_.sample(random_);
  // Mostly where the pair was found, and otherwise in another state, or from the start.
  const PrefixTree::StateId state =
      pair != nullptr && random_.chance(0.7) ? pair->state : random_.pick(probed_);
  Scenario scenario = pair != nullptr ? with_pair({state, pair->first, pair->second}) : tree_.scenario(state);
  if (pair == nullptr && !focus_.empty()) {
    const uint32_t method = *std::next(focus_.begin(), static_cast<ptrdiff_t>(random_.below(focus_.size())));
    if (std::optional<Step> call = values_.random_step(method, Supply(subject_.model(), scenario), random_))
      scenario.append(scenario.threads.emplace_back(), std::move(*call));
  }
  if (random_.chance(0.2))
    scenario.prefix.resize(scenario.prefix.size() - random_.below(tree_.depth(state) + 1));
  repair(subject_.model(), scenario);
  composer_.fill(scenario, random_shape());
  return scenario;
}

Scenario Generator::blind_test() {
  const bool takes_object = std::ranges::any_of(subject_.model().operations, &Operation::takes_object);
  std::vector<Step> constructors;
  while (!tree_.constructors().empty() && constructors.size() < (takes_object ? 2U : 1U))
    constructors.push_back(random_.pick(tree_.constructors()));
  Scenario scenario = starting_scenario(subject_.model(), constructors);
  composer_.fill_blindly(scenario, random_shape());
  return scenario;
}

Plan Generator::plan_for(const Scenario& scenario, uint64_t most_executions) {
  Plan plan = subject_.plan(++plans_);
  plan.coverage = guidance_ == Guidance::Guided;
  const uint64_t calls = method_calls_in_threads(subject_.model(), scenario);
  uint64_t executions = calls <= 2 ? kPairExecutions : kExecutionsPerCall * calls;
  // Now and then much longer, for what needs many preemptions.
  while (larger_tests_ > kTestsPerStage && executions < kTestEvents && random_.chance(0.25)) executions *= 2;
  if (subject_.contract().uses(Rule::EarlyEnd))
    plan.most_repeats =
        static_cast<uint32_t>(executions / (calls <= 2 ? kRepeatsOfPairOneIn : kRepeatsOneIn));
  // A kind of pair seldom comes up again, so it keeps its executions even if they are long.
  plan.events =
      std::max(calls <= 2 ? 4 * kTestEvents : kTestEvents, kLeastExecutions * events_per_execution_);
  // A larger test gets what that many average executions cost, so that a few long tests cannot starve the
  // short.
  if (calls > 2) {
    plan.events = std::min(plan.events, executions * events_per_execution_);
    executions *= kMostBoost;
  }
  plan.executions = std::min(executions, most_executions);
  return plan;
}

}  // namespace heddle
