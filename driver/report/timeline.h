// A finding's executions as the HTML page shows them.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "report/event_names.h"
#include "report/finding.h"

namespace heddle {

inline constexpr int64_t kNoRow = -1;

// page/data.js reads the fields in this order, and has the same flags.
struct TimelineRow {
  enum Flag : uint8_t {
    kKey = 1,
    kMain = 2,  // Shown at first.
    kCall = 4,
    kFailure = 8,
    kPreempts = 16,
    kInCall = 32,
    kNearby = 64,       // It has no source of its own, and shows that of a neighbour in its thread.
    kFinalState = 128,  // No event: what the thread is left doing in a hang.
  };

  int64_t number = 0;  // Counts the rows that are left out too.
  int64_t thread = 0;
  int64_t step = 0;
  int64_t flags = 0;
  // Indices into Timelines::strings, since few of them differ.
  int64_t text = 0;
  int64_t file = 0;
  int64_t function = 0;
  int64_t locks = 0;
  int64_t line = 0;
  int64_t conflict = kNoRow;     // The earlier row of another thread that it conflicts with.
  int64_t counterpart = kNoRow;  // The same operation in the other execution.
  int64_t awaited = kNoRow;      // The final state of the thread that it waits for.
  int64_t more_rounds = 0;       // Of a loop whose first round ends with this row.

  static auto fields(auto& row) {
    return std::array{&row.number,      &row.thread,   &row.step,       &row.flags, &row.text,
                      &row.file,        &row.function, &row.locks,      &row.line,  &row.conflict,
                      &row.counterpart, &row.awaited,  &row.more_rounds};
  }
};

struct Timeline {
  std::vector<std::string> threads;
  int64_t events = 0;
  int64_t fault = kNoRow;
  int64_t first_difference = kNoRow;
  std::vector<TimelineRow> rows;
};

struct Timelines {
  std::vector<std::string> strings;  // The first is empty.
  Timeline failing;
  std::optional<Timeline> passing;
};

enum class Extent : uint8_t { MainEvents, ManyEvents };

// The finding must have an execution, and `names` must be of that.
Timelines timelines_of(const Finding& finding, const EventNames& names, Extent extent);

}  // namespace heddle
