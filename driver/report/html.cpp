// The page is page/*, with the report as JSON inside it. Its script puts every string into the page as text.
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/MemoryBuffer.h>

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

#include "compiler/installation.h"
#include "explore/names.h"
#include "report/formats.h"
#include "report/interleaving.h"
#include "report/json_writer.h"
#include "report/selection.h"
#include "report/text.h"
#include "support/files.h"

namespace heddle {
namespace {

constexpr uint64_t kMostPageEvents =
    250'000;  // Of one timeline: its last ones, and those that the text shows.
constexpr uint32_t kFewPagePreemptions = 8;
constexpr uint64_t kLargestSourceBytes = uint64_t{4} << 20;

// The same as in page.js.
enum PageFlag : uint8_t {
  kPageKey = 1,
  kPageBrief = 2,
  kPageCall = 4,
  kPageFailure = 8,
  kPagePreempts = 16,
  kPageInCall = 32
};

// Rows name their strings by index, since few of them differ.
class PageStrings {
 public:
  size_t index_of(const std::string& text) {
    const auto [entry, is_new] = indices_.try_emplace(text, texts_.size());
    if (is_new) texts_.push_back(text);
    return entry->second;
  }

  const std::vector<std::string>& texts() const { return texts_; }

 private:
  llvm::StringMap<size_t> indices_;
  std::vector<std::string> texts_;
};

class PageTimeline {
 public:
  PageTimeline(JsonWriter& out, const Finding& finding, PageStrings& strings, std::set<std::string>& files)
      : out_(out),
        finding_(finding),
        execution_(*finding.execution),
        names_(execution_),
        strings_(strings),
        files_(files) {
    for (const SelectedEvent& selected : select_events(finding, names_)) brief_.insert(selected.event);
    for (const Choice& choice : execution_.outcome.choices) {
      if (choice.preempts != 0) preemptions_.insert(choice.step);
    }
  }

  void write() {
    std::vector<std::string> threads;
    for (size_t id = 0; id < execution_.trace.threads.size(); ++id)
      threads.push_back(names_.thread(static_cast<ThreadId>(id)));
    out_.member("threads", threads);
    out_.attributeArray("rows", [&] {
      for (uint64_t index = 0; index < execution_.trace.events.size(); ++index) write_event(index);
      write_ending();
    });
    out_.member("omitted", omitted_ + execution_.trace.dropped);
  }

 private:
  struct LastAccess {
    int64_t row = -1;
    ThreadId thread = kNoThread;
  };
  struct ThreadSoFar {
    std::map<uint64_t, std::string> locks;
    size_t locks_text = 0;
    bool in_call = false;
  };

  void write_event(uint64_t index) {
    const Event& event = execution_.trace.events[index];
    if (event.kind == EventKind::Compare) return;
    ThreadSoFar& thread = threads_[event.thread];
    track_locks(event, thread);
    if (index + kMostPageEvents < execution_.trace.events.size() && !brief_.contains(index)) {
      ++omitted_;
      return;
    }
    const std::string call = call_text(finding_, execution_, event);
    const bool is_key = std::ranges::count(finding_.key_events, index) > 0;
    const bool preempts = preemptions_.erase(event.step) > 0;
    const bool is_brief = brief_.contains(index) || (preempts && finding_.preemptions <= kFewPagePreemptions);
    const int flags = (is_key ? kPageKey : 0) | (is_brief ? kPageBrief : 0) | (call.empty() ? 0 : kPageCall) |
                      (preempts ? kPagePreempts : 0) | (thread.in_call && call.empty() ? kPageInCall : 0);
    if (!call.empty()) thread.in_call = event.kind == EventKind::CallBegin;
    int64_t partner = conflicting_row(event);
    if (is_key && last_key_row_ >= 0) partner = last_key_row_;
    if (is_key) last_key_row_ = rows_;
    write_row(event.thread, call.empty() ? names_.text(event) : call, names_.place(event).frame, flags,
              event.step, partner);
  }

  void write_ending() {
    for (const Row& row : ending_of(finding_, execution_, names_)) {
      if (row.thread >= execution_.trace.threads.size()) continue;
      const bool failed_here = row.thread == execution_.outcome.thread;
      const Place place =
          place_of(failed_here ? execution_.outcome.stack : execution_.trace.threads[row.thread].stack,
                   *execution_.sites);
      const int64_t partner = finding_.kind == FindingKind::MemoryError ? last_key_row_ : -1;
      write_row(row.thread, row.text, place.frame, kPageFailure | kPageBrief, execution_.outcome.steps,
                partner);
    }
  }

  void write_row(ThreadId thread, const std::string& text, const Frame& frame, int flags, uint32_t step,
                 int64_t partner) {
    const auto [source, is_new] = sources_.try_emplace({frame.file, frame.function});
    if (is_new)
      source->second = {strings_.index_of(display_path(frame.file)),
                        strings_.index_of(short_name(frame.function))};
    if (is_new && !frame.file.empty()) files_.insert(frame.file);
    out_.array([&] {
      const auto put_all = [&](auto... fields) { (out_.put(fields), ...); };
      put_all(thread, strings_.index_of(text), source->second.first, frame.line, source->second.second, flags,
              threads_[thread].locks_text, step, partner);
    });
    ++rows_;
  }

  void track_locks(const Event& event, ThreadSoFar& thread) {
    if (event.kind == EventKind::Lock || event.kind == EventKind::LockShared) {
      const std::string name = names_.object(event);
      thread.locks[event.address] = name.empty() ? "a lock" : name;
    } else if (event.kind == EventKind::Unlock || event.kind == EventKind::UnlockShared) {
      thread.locks.erase(event.address);
    } else {
      return;
    }
    std::vector<std::string> held;
    for (const auto& [address, name] : thread.locks) held.push_back(name);
    thread.locks_text = strings_.index_of(join(held, ", "));
  }

  // The last access of another thread that this one conflicts with, or -1.
  int64_t conflicting_row(const Event& event) {
    if (!is_access(event.kind)) return -1;
    auto& [read, write] = accesses_[event.address];
    int64_t row = write.thread != event.thread ? write.row : -1;
    if (is_write(event.kind) && read.thread != event.thread && read.row > write.row) row = read.row;
    (is_write(event.kind) ? write : read) = {rows_, event.thread};
    return row;
  }

  JsonWriter& out_;
  const Finding& finding_;
  const Execution& execution_;
  EventNames names_;
  PageStrings& strings_;
  std::set<std::string>& files_;
  std::set<uint64_t> brief_;
  std::set<uint32_t> preemptions_;
  std::map<ThreadId, ThreadSoFar> threads_;
  std::map<std::pair<std::string, std::string>, std::pair<size_t, size_t>> sources_;
  std::unordered_map<uint64_t, std::pair<LastAccess, LastAccess>> accesses_;
  int64_t rows_ = 0;
  int64_t last_key_row_ = -1;
  uint64_t omitted_ = 0;
};

class PageData {
 public:
  explicit PageData(JsonWriter& out) : out_(out) { strings_.index_of(""); }

  void write(const Report& report) {
    out_.member("verdict", report.error.empty() ? verdict_text(report) : "error: " + report.error);
    out_.member("scope", scope_sentences(report));
    out_.attributeArray("findings", [&] {
      for (const auto* list : {&report.findings, &report.other_findings}) {
        for (const Finding& finding : *list) out_.object([&] { write_finding(finding); });
      }
    });
    out_.member("strings", strings_.texts());
    out_.objects("sources", files_, [&](const std::string& path) {
      const auto file = llvm::MemoryBuffer::getFile(path);
      out_.member("path", display_path(path));
      if (file && (*file)->getBufferSize() <= kLargestSourceBytes)
        out_.member("lines", lines_of((*file)->getBuffer()));
    });
  }

 private:
  void write_finding(const Finding& finding) {
    out_.member("id", finding.id);
    out_.member("title", title_of(finding));
    out_.member("excuse", finding.excuse);
    Finding shown = finding;
    if (finding.execution) shown.interleaving.clear();
    out_.member("text", finding_text(shown));
    if (!finding.execution) return;
    out_.attributeObject("failing", [&] { PageTimeline(out_, finding, strings_, files_).write(); });
    if (!finding.passing) return;
    shown.kind = FindingKind::Exit;  // No fault of its own to look for.
    shown.execution = finding.passing;
    shown.key_events.clear();
    out_.attributeObject("passing", [&] { PageTimeline(out_, shown, strings_, files_).write(); });
  }

  JsonWriter& out_;
  PageStrings strings_;
  std::set<std::string> files_;
};

}  // namespace

std::string format_html(const Report& report) {
  std::string data;
  // Without a "<" nothing can end the script element.
  for (const char letter : json_document([&](JsonWriter& out) { PageData(out).write(report); }, 0)) {
    data += letter == '<' ? "\\u003c" : std::string_view(&letter, 1);
  }
  const auto part = [](const char* name) { return read_file(installation().resource_dir / "page" / name); };
  std::string page = part("page.html");
  const auto fill = [&](std::string_view mark, const std::string& content) {
    page.replace(page.find(mark), mark.size(), content);
  };
  fill("/* page.css */", part("page.css"));
  fill("/* page.js */", part("page.js"));
  fill("/* data */", data);
  return page;
}

}  // namespace heddle
