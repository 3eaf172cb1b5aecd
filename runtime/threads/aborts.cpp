#include "threads/aborts.h"

#include <csignal>
#include <string_view>

#include "base/text.h"
#include "world/output.h"
#include "world/recorder.h"

namespace heddle::rt {

struct ThrowRecord {
  const void* exception;
  std::span<const SiteId> stack;
};

namespace {

std::string_view last_line_after(std::string_view text, std::string_view marker) {
  const size_t at = text.rfind(marker);
  if (at == std::string_view::npos) return {};
  text.remove_prefix(at + marker.size());
  return text.substr(0, text.find('\n'));
}

// Only the C++ library can name an exception, and its terminate handler has just done so.
Text describe_escaped_exception(std::string_view output) {
  Text text;
  if (const auto type = last_line_after(output, "terminate called after throwing an instance of '");
      !type.empty()) {
    text << type.substr(0, type.size() - 1);
    if (const auto what = last_line_after(output, "\n  what():  "); !what.empty()) text << ": " << what;
    return text;
  }
  return text << last_line_after(output, "terminating due to uncaught exception of type ");
}

std::string_view last_line(std::string_view text) {
  if (text.ends_with('\n')) text.remove_suffix(1);
  return text.substr(text.rfind('\n') + 1);
}

}  // namespace

void note_throw(const void* exception) {
  const ThrowRecord*& last = extras_of(self()).last_throw;
  // `throw;` keeps the place of the first throw. Only an immediately reused block could be mistaken for it.
  if (last != nullptr && last->exception == exception) return;
  last = new (scratch.allocate<ThrowRecord>()) ThrowRecord{exception, stack_of(self(), caller_site())};
  record(EventKind::Throw, 0, caller_site());
}

void abort_program(bool called_by_program) {
  reach_snapshot();
  const std::string_view output = called_by_program || !is_worker() ? "" : captured_output();
  const Text exception = describe_escaped_exception(output);
  if (!std::string_view(exception).empty()) {
    Conclusion details{.status = SIGABRT};
    if (const ThrowRecord* thrown = extras_of(self()).last_throw) details.stack = thrown->stack;
    fail(Ending::Exception, caller_site(), exception, details);
  }
  // A library that aborts has usually said why.
  const std::string_view reason = last_line(output);
  fail(Ending::Assertion, caller_site(), reason.empty() ? "abort" : reason, {.status = SIGABRT});
}

void fail_assertion(const char* condition) {
  fail(Ending::Assertion, caller_site(), Text() << "assertion failed: " << condition, {.status = SIGABRT});
}

}  // namespace heddle::rt
