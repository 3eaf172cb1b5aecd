#include "report/lanes.h"

#include <algorithm>
#include <map>

#include "support/text.h"

namespace heddle {
namespace {

constexpr size_t kMargin = 2;  // A row's mark stands in the margin of its lane.
constexpr size_t kLongestPosition = 24;
constexpr size_t kLeastLaneWidth = 38;  // Only one lane has text in any row, so it may run into the next.
constexpr size_t kMostLanes = 4;

// "a_very_long_file_nam…:31"
std::string short_position(const Frame& frame) {
  const std::string position = position_of(frame);
  const std::string line = position.substr(std::min(position.size(), position.rfind(':')));
  return fit(position.substr(0, position.size() - line.size()), kLongestPosition - line.size()) + line;
}

class LaneWriter {
 public:
  LaneWriter(const std::vector<Row>& rows, const EventNames& names, Verbosity verbosity)
      : names_(names), left_(verbosity == Verbosity::EveryEvent ? kStepWidth : 0) {
    size_t position_width = 0;
    for (const Row& row : rows) {
      if (row.thread != kNoThread) lanes_[row.thread] = 0;
      position_width = std::max(position_width, width_of(short_position(row.frame)));
    }
    position_column_ = kPageWidth - position_width;
    const size_t room = position_column_ - left_ - kMargin;
    pitch_ = lanes_.size() < 2
                 ? 0
                 : std::min(room / lanes_.size() + 2, (room - kLeastLaneWidth) / (lanes_.size() - 1));
    size_t column = left_ + kMargin;
    for (auto& [thread, start] : lanes_) {
      start = column;
      if (has_lanes()) column += pitch_;
      label_width_ = std::max(label_width_, std::min<size_t>(16, width_of(names.thread(thread))));
    }
  }

  bool has_lanes() const { return lanes_.size() <= kMostLanes; }

  std::string heading() const {
    std::string line = left_ > 0 ? "    step" : "";
    for (const auto& [thread, start] : lanes_) {
      pad_to(line, start);
      line += fit(names_.thread(thread), lanes_.size() < 2 ? kLeastLaneWidth : pitch_ - 1);
    }
    return line;
  }

  std::string line(const Row& row) {
    std::string line = left_ > 0 && row.step != 0 ? std::to_string(row.step) : "";
    line.insert(0, left_ - std::min(left_, line.size() + 1), ' ');
    if (row.thread == kNoThread) {
      pad_to(line, left_ + kMargin);
      return line + row.text;
    }
    lead_in(line, row.thread);
    if (row.in_call) line += "  ";
    line += row.kind == Row::Kind::Key ? kKeyMark : row.kind == Row::Kind::Failure ? kFailureMark : "  ";
    const std::string position = short_position(row.frame);
    const size_t end = kPageWidth - (position.empty() ? 0 : width_of(position) + 2);
    line += fit(join(split(row.text, '\n'), " "), end - width_of(line));
    if (position.empty()) return line;
    pad_to(line, position_column_, 2);
    return line + position;
  }

 private:
  static constexpr size_t kStepWidth = 9;

  // Up to the row's margin: past the lanes to its left, or past the thread's name where there are too many.
  void lead_in(std::string& line, ThreadId thread) {
    if (has_lanes()) return pad_to(line, lanes_[thread] - kMargin);
    pad_to(line, left_ + kMargin);
    if (thread != last_thread_) line += fit(names_.thread(thread), label_width_);
    last_thread_ = thread;
    pad_to(line, left_ + kMargin + label_width_ + 1);
  }

  const EventNames& names_;
  size_t left_;
  std::map<ThreadId, size_t> lanes_;  // Where each starts.
  size_t pitch_ = 0;
  size_t position_column_ = 0;
  size_t label_width_ = 0;
  ThreadId last_thread_ = kNoThread;
};

}  // namespace

Lines draw_lanes(const Finding& finding, Verbosity verbosity) {
  if (!finding.execution) return {};
  return draw_lanes(finding, EventNames(*finding.execution, program_of(finding)), verbosity);
}

Lines draw_lanes(const Finding& finding, const EventNames& names, Verbosity verbosity) {
  const std::vector<Row> rows = interleaving_of(finding, names, verbosity);
  if (rows.empty()) return {};
  LaneWriter writer(rows, names, verbosity);
  Lines lines;
  if (writer.has_lanes()) lines.push_back(writer.heading());
  for (const Row& row : rows) lines.push_back(writer.line(row));
  return lines;
}

}  // namespace heddle
