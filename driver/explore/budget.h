// What a job may spend and has spent. One for each job, shared by its Explorers. Thread-safe.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <optional>

#include "config/search_options.h"

namespace heddle {

struct Stats {
  uint64_t tests = 0;
  uint64_t executions = 0;
  uint64_t steps = 0;
  uint64_t forgot_stores = 0;  // See Response::forgot_stores.
  double build_seconds = 0;
  double search_seconds = 0;
};

class Budget {
 public:
  // The clock starts now. Ten seconds, unless the options give a time or a number of executions.
  explicit Budget(const SearchOptions& options);

  // While one lives, time counts as compilation and not as search.
  class Building {
   public:
    explicit Building(Budget& budget);
    Building(const Building&) = delete;
    Building& operator=(const Building&) = delete;
    ~Building();

   private:
    Budget& budget_;
  };

  // Ask between batches only: while tasks run, the count of executions depends on timing.
  bool exhausted() const { return out_of_time() || executions_left() == 0; }
  // Also true after Ctrl-C.
  bool out_of_time() const;
  // Without a time limit, nothing that a job decides may depend on the clock.
  bool timed() const { return seconds_.has_value(); }
  double seconds_left() const;       // Infinite if not timed; negative in overtime.
  uint64_t executions_left() const;  // UINT64_MAX if there is no limit.
  double fraction_spent() const;     // Of whichever limit is nearer, from 0 to 1.

  // Seconds past the limit; negative before it. If the search itself ran late, as one long execution can,
  // they count from when the work on its failures began.
  double overtime() const { return -seconds_left() - late_start_; }
  // For follow_up.h.
  void begin_follow_up();
  void end_follow_up();

  void count_tests(uint64_t tests = 1) { tests_ += tests; }
  void count_building(double seconds) { build_seconds_ += seconds; }  // That of another process.
  // Workers call this.
  void count_executions(uint64_t executions, uint64_t steps, uint64_t forgot_stores = 0);
  Stats stats() const;

 private:
  double clock() const;

  std::optional<double> seconds_;
  std::optional<uint64_t> execution_limit_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::atomic<int> builders_ = 0;
  std::atomic<double> building_since_ = 0;
  std::atomic<double> build_seconds_ = 0;
  std::atomic<double> late_start_ = 0;
  std::atomic<bool> followed_up_late_ = false;
  std::atomic<uint64_t> tests_ = 0;
  std::atomic<uint64_t> executions_ = 0;
  std::atomic<uint64_t> steps_ = 0;
  std::atomic<uint64_t> forgot_stores_ = 0;
};

}  // namespace heddle
