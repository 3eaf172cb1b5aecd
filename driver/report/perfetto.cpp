// Time is logical: each event takes one microsecond.
#include <map>

#include "report/formats.h"
#include "report/interleaving.h"
#include "report/json_writer.h"

namespace heddle {
namespace {

class TraceEventWriter {
 public:
  TraceEventWriter(JsonWriter& out, const Finding& finding)
      : out_(out),
        finding_(finding),
        execution_(*finding.execution),
        names_(execution_, program_of(finding)) {}

  void write_all() {
    for (size_t id = 0; id < execution_.trace.threads.size(); ++id) {
      const auto thread = static_cast<ThreadId>(id);
      write("M", thread, "thread_name", [&] { arguments("name", names_.thread(thread)); });
    }
    for (const Event& event : execution_.trace.events) {
      write_event(event);
      ++time_;
    }
    for (const Row& row : ending_of(finding_, execution_, names_)) {
      if (row.thread != kNoThread)
        write("i", row.thread, row.text, [&] { arguments("source", position_of(row.frame)); });
    }
  }

 private:
  void write_event(const Event& event) {
    const std::string call = call_text(finding_, execution_, event);
    if (event.kind == EventKind::CallBegin)
      return write("B", event.thread, call.empty() ? names_.text(event) : call, [] {});
    if (event.kind == EventKind::CallEnd)
      return write("E", event.thread, "", [&] { arguments("result", call); });
    write("X", event.thread, names_.text(event), [&] {
      out_.member("dur", 1);
      out_.attributeObject("args", [&] {
        out_.member("source", position_of(names_.place(event).frame));
        out_.member("function", names_.place(event).frame.function);
        out_.member("step", event.step);
        out_.member("address", "0x" + hex(event.address));
      });
    });
    // Locks need not be released in order, so each is a track of its own.
    const bool locks = is_lock(event.kind);
    if (!locks && !is_unlock(event.kind)) return;
    std::string& held = held_[{event.thread, event.address}];
    if (locks) held = concat(names_.thread(event.thread), " holds ", names_.object(event));
    write(locks ? "b" : "e", event.thread, held, [&] {
      out_.member("cat", "lock");
      out_.member("id", concat("0x", hex(event.thread), hex(event.address, 12)));
    });
  }

  void write(const char* phase, ThreadId thread, const std::string& name,
             llvm::function_ref<void()> write_rest) {
    out_.object([&] {
      out_.member("ph", phase);
      out_.member("name", name);
      out_.member("pid", 1);
      out_.member("tid", thread + 1);
      out_.member("ts", time_);
      write_rest();
    });
  }

  void arguments(const char* name, const std::string& value) {
    out_.attributeObject("args", [&] { out_.member(name, value); });
  }

  JsonWriter& out_;
  const Finding& finding_;
  const Execution& execution_;
  EventNames names_;
  std::map<std::pair<ThreadId, uint64_t>, std::string> held_;
  uint64_t time_ = 0;
};

}  // namespace

std::string format_perfetto(const Finding& finding) {
  return json_document(
      [&](JsonWriter& out) {
        out.attributeArray("traceEvents", [&] { TraceEventWriter(out, finding).write_all(); });
      },
      0);
}

}  // namespace heddle
