// Examines the generator's tests, a round at a time, and lets it and the class learn from them.
#pragma once

#include <cstdint>
#include <functional>

#include "classes/generator.h"
#include "report/report.h"

namespace heddle {

// For tasks too.
Examination examine_test(const ClassUnderTest& subject, Worker& worker, const Test& test);

// A lock in each object cannot guard a file that the test has let both of them use, so only races count.
bool may_share_files(const ClassModel& model, const Scenario& scenario, const Response& response);

class TestRounds {
 public:
  // Given each test in order, with the symptoms that count.
  using Take = std::function<void(const Scenario&, const Examination&, const std::vector<Symptom>&)>;

  TestRounds(ClassUnderTest& subject, Generator& generator) : subject_(subject), generator_(generator) {
    generator.offer_steered_tests();
  }

  // False if the round went into probes, and made no test.
  bool run(const Take& take) { return run(generator_.next_round(), take); }
  bool run(std::vector<Test> tests, const Take& take);
  // From now on, responses say what ran in which thread.
  void note_threads() { notes_threads_ = true; }
  // So many rounds in a row have made no test that none ever will.
  bool has_no_more_tests() const;
  // For a test that was examined elsewhere.
  void count_shared_files() { ++tests_sharing_files_; }
  void add_notes(Scope& scope) const;

 private:
  ClassUnderTest& subject_;
  Generator& generator_;
  int empty_rounds_ = 0;
  bool notes_threads_ = false;
  uint64_t tests_sharing_files_ = 0;
};

}  // namespace heddle
