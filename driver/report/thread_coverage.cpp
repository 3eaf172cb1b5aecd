#include "report/thread_coverage.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "explore/names.h"
#include "support/files.h"
#include "support/text.h"

namespace heddle {
namespace {

constexpr uint32_t kNotRun = UINT32_MAX;

// Of two sites of one line or function.
uint32_t merged_threads(uint32_t one, uint32_t other) {
  return one == kNotRun ? other : other == kNotRun || other == one ? one : kNoThread;
}

template <class Key>
void add_thread(std::map<Key, uint32_t>& threads, Key key, uint32_t thread) {
  uint32_t& known = threads.try_emplace(std::move(key), kNotRun).first->second;
  known = merged_threads(known, thread);
}

// An access that was inlined from the library, such as an atomic's, counts for the line that called it.
class UserFrames {
 public:
  explicit UserFrames(const SiteTable& sites) : sites_(sites) {}

  std::optional<RawFrame> of(SiteId id) {
    for (const RawFrame& frame : sites_.raw_frames(id)) {
      const auto [known, is_new] = is_users_file_.try_emplace(frame.file);
      if (is_new) known->second = origin_of(demangle(frame.function), frame.file) == Origin::User;
      if (known->second) return frame;
    }
    return std::nullopt;
  }

 private:
  const SiteTable& sites_;
  std::map<std::string_view, bool> is_users_file_;
};

LineState state_of(uint32_t thread) {
  if (thread == kNotRun) return LineState::NotRun;
  return thread == kNoThread ? LineState::SeveralThreads : LineState::OneThread;
}

// Empty for the harness's own support, and for what only the standard library calls.
std::string unseen_name(const UnseenCall& call, const SiteTable& sites) {
  if (!call.library.empty()) return file_name(call.library);
  const Site site = sites.site(call.site);
  const Stack stack = sites.frames(call.site);
  if (!site.callee.empty() && site.callee != "pthread_create") {
    const std::string name = qualified_name(demangle(site.callee));
    return name.starts_with("heddle_harness::") ? "" : name;
  }
  const auto caller = std::ranges::find(stack, Origin::User, &Frame::origin);
  return caller == stack.end()
             ? ""
             : concat("a function called at ", display_path(caller->file), ':', caller->line);
}

}  // namespace

void ThreadCoverage::add(const Response& response) {
  for (const auto& [site, thread] : response.site_threads) add_thread(threads_, site, thread);
  for (const UnseenCall& call : response.unseen_calls) {
    if (std::string name = unseen_name(call, sites_); !name.empty()) unseen_.insert(std::move(name));
  }
  ignored_accesses_ |= response.ignored_accesses;
}

void ThreadCoverage::add(const ThreadCoverage& other) {
  // The threads of two tests never meet.
  for (const auto& [site, thread] : other.threads_) {
    if (thread == kNoThread || !threads_.contains(site)) threads_[site] = thread;
  }
  unseen_.insert(other.unseen_.begin(), other.unseen_.end());
  ignored_accesses_ |= other.ignored_accesses_;
}

void ThreadCoverage::add_test(const std::vector<SiteThread>& sites) {
  ThreadCoverage test(sites_);
  for (const auto& [site, thread] : sites) add_thread(test.threads_, site, thread);
  add(test);
}

LineCoverage ThreadCoverage::lines() const {
  Scope scope;
  describe_functions_and_lines(scope);
  return std::move(scope.coverage);
}

void ThreadCoverage::describe_gaps(Scope& scope) const {
  if (!unseen_.empty()) {
    const std::vector<std::string> names(unseen_.begin(), unseen_.end());
    scope.notes.push_back(concat(
        "Threads entered code without instrumentation, whose accesses were not seen: ", some_of(names), '.'));
    scope.details["uninstrumented"] = names;
  }
  if (ignored_accesses_) {
    scope.notes.emplace_back("The program's own annotations kept some accesses from the race check.");
    scope.details["ignored_accesses"] = true;
  }
}

void ThreadCoverage::describe_functions_and_lines(Scope& scope) const {
  std::map<std::string_view, uint32_t> functions;
  std::map<std::pair<std::string_view, uint32_t>, uint32_t> lines;
  UserFrames frames(sites_);
  for (SiteId id = 1; id <= sites_.size(); ++id) {
    const auto ran = threads_.find(id);
    // A call leaves no trace, unless it is one that the runtime takes.
    if (sites_.site(id).kind > SiteKind::AtomicUpdate && ran == threads_.end()) continue;
    const std::optional<RawFrame> frame = frames.of(id);
    if (!frame) continue;
    const uint32_t thread = ran == threads_.end() ? kNotRun : ran->second;
    add_thread(functions, frame->function, thread);
    add_thread(lines, std::pair(frame->file, frame->line), thread);
  }
  std::vector<std::string> shared_functions;
  std::vector<std::string> shared_lines;
  size_t concurrent_lines = 0;
  for (const auto& [function, thread] : functions) {
    if (thread == kNoThread) shared_functions.push_back(short_name(demangle(function)));
  }
  for (const auto& [line, thread] : lines) {
    if (thread == kNoThread)
      shared_lines.push_back(concat(display_path(std::string(line.first)), ':', line.second));
    concurrent_lines += thread != kNotRun ? 1 : 0;
    if (line.second != 0) scope.coverage[std::string(line.first)][line.second] = state_of(thread);
  }
  scope.notes.push_back(concat("Ran in more than one thread: ", with_commas(shared_functions.size()), " of ",
                               counted(functions.size(), "function"), " and ",
                               with_commas(shared_lines.size()), " of ", counted(lines.size(), "line"),
                               " that access memory. ", counted(concurrent_lines, "line"),
                               " ran while another thread was alive."));
  scope.details["functions"] = static_cast<int64_t>(functions.size());
  scope.details["lines"] = static_cast<int64_t>(lines.size());
  scope.details["shared_functions"] = std::move(shared_functions);
  scope.details["shared_lines"] = std::move(shared_lines);
}

void ThreadCoverage::count_lines(TestNote& test) const {
  std::map<std::pair<std::string_view, uint32_t>, uint32_t> lines;
  UserFrames frames(sites_);
  for (const auto& [id, thread] : threads_) {
    if (const std::optional<RawFrame> frame = frames.of(id))
      add_thread(lines, std::pair(frame->file, frame->line), thread);
  }
  test.concurrent_lines = lines.size();
  test.shared_lines = static_cast<uint64_t>(
      std::ranges::count_if(lines, [](const auto& line) { return line.second == kNoThread; }));
}

}  // namespace heddle
