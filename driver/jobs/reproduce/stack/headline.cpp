#include "jobs/reproduce/stack/headline.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <array>

#include "jobs/reproduce/stack/formats.h"

namespace heddle {
namespace {

using llvm::StringRef;

template <class Meaning>
struct Phrase {
  StringRef text;  // In lower case.
  Meaning meaning;
};

constexpr auto kSignPhrases = std::to_array<Phrase<FailureSign>>({
    {"' failed.", FailureSign::Assertion},
    {"assertion failed", FailureSign::Assertion},
    {"check failed:", FailureSign::Assertion},
    {"terminate called after throwing", FailureSign::Exception},
    {"uncaught exception", FailureSign::Exception},
    {"microsoft c++ exception", FailureSign::Exception},
    {"use-after-", FailureSign::MemoryError},
    {"-buffer-overflow", FailureSign::MemoryError},
    {"-buffer-underflow", FailureSign::MemoryError},
    {"container-overflow", FailureSign::MemoryError},
    {"double-free", FailureSign::MemoryError},
    {"double free", FailureSign::MemoryError},
    {"attempting free on", FailureSign::MemoryError},
    {"free(): ", FailureSign::MemoryError},
    {"pointer being freed was not", FailureSign::MemoryError},
    {"invalid read of size", FailureSign::MemoryError},
    {"invalid write of size", FailureSign::MemoryError},
    {"invalid free()", FailureSign::MemoryError},
    {"sanitizer: data race", FailureSign::Race},
    {"possible data race during", FailureSign::Race},
    {"conflicting load by", FailureSign::Race},
    {"conflicting store by", FailureSign::Race},
    {"runtime error: ", FailureSign::UndefinedBehavior},
    {"sigsegv", FailureSign::Crash},
    {"segv on", FailureSign::Crash},
    {"segmentation fault", FailureSign::Crash},
    {"segfault", FailureSign::Crash},
    {"sigbus", FailureSign::Crash},
    {"sigfpe", FailureSign::Crash},
    {"fpe on", FailureSign::Crash},
    {"sigill", FailureSign::Crash},
    {"exc_bad_", FailureSign::Crash},
    {"exc_arithmetic", FailureSign::Crash},
    {"c0000005", FailureSign::Crash},
    {"access violation", FailureSign::Crash},
    {"sanitizer: stack-overflow", FailureSign::Crash},
    {"sigabrt", FailureSign::Abort},
    {"abrt on", FailureSign::Abort},
    {"pure virtual method called", FailureSign::Abort},
    {"lock-order-inversion", FailureSign::Hang},
});

// Beside a tool's own stack these could be a part of a name, or be about something else.
constexpr auto kLoosePhrases = std::to_array<Phrase<FailureSign>>({
    {"use after free", FailureSign::MemoryError},
    {"malloc(): ", FailureSign::MemoryError},
    {"munmap_chunk()", FailureSign::MemoryError},
    {"corrupted size", FailureSign::MemoryError},
    {"corrupted double-linked", FailureSign::MemoryError},
    {"heap corruption", FailureSign::MemoryError},
    {"data race", FailureSign::Race},
    {"previous read of size", FailureSign::Race},
    {"previous write of size", FailureSign::Race},
    {"previous atomic ", FailureSign::Race},
    {"undefined-behavior", FailureSign::UndefinedBehavior},
    {"sanitizer: segv", FailureSign::Crash},
    {"sanitizer: fpe", FailureSign::Crash},
    {"bus error", FailureSign::Crash},
    {"null pointer", FailureSign::Crash},
    {"floating point exception", FailureSign::Crash},
    {"sanitizer: abrt", FailureSign::Abort},
    {"aborted", FailureSign::Abort},
    {"abort trap", FailureSign::Abort},
    {"terminate called", FailureSign::Abort},
    {"deadlock", FailureSign::Hang},
    {" hangs", FailureSign::Hang},
    {" freezes", FailureSign::Hang},
});

constexpr size_t kLongestHeadline = 2048;

constexpr auto kRolePhrases = std::to_array<Phrase<StackRole>>({
    {"freed by ", StackRole::OtherAccess},
    {"previous write", StackRole::OtherAccess},
    {"previous read", StackRole::OtherAccess},
    {"previous atomic", StackRole::OtherAccess},
    {"conflicts with a previous", StackRole::OtherAccess},
    {" is not stack'd", StackRole::Irrelevant},
    {" free'd", StackRole::OtherAccess},
    {"allocated by ", StackRole::Allocation},
    {" alloc'd", StackRole::Allocation},
    {"acquired here while holding", StackRole::Thread},
    {"previously acquired by", StackRole::Irrelevant},
    {"created by ", StackRole::Irrelevant},
    {"created at:", StackRole::Irrelevant},
    {" was created", StackRole::Irrelevant},
    {"was first observed", StackRole::Irrelevant},
    {"is located in stack of", StackRole::Irrelevant},
    {"as if synchronized via", StackRole::Irrelevant},
});

// Parts of the names of library functions.
constexpr auto kSignFunctions = std::to_array<Phrase<FailureSign>>({
    {"assert_fail", FailureSign::Assertion},
    {"assert_rtn", FailureSign::Assertion},
    {"wassert", FailureSign::Assertion},
    {"cxa_throw", FailureSign::Exception},
    {"cxa_rethrow", FailureSign::Exception},
    {"cxxthrowexception", FailureSign::Exception},
    {"__throw_", FailureSign::Exception},
    {"malloc_printerr", FailureSign::MemoryError},
    {"malloc_report", FailureSign::MemoryError},
    {"abort", FailureSign::Abort},
    {"futex", FailureSign::Hang},
    {"lock_wait", FailureSign::Hang},
    {"cond_wait", FailureSign::Hang},
    {"cond_timedwait", FailureSign::Hang},
    {"cond_clockwait", FailureSign::Hang},
    {"psynch_", FailureSign::Hang},
    {"ulock_wait", FailureSign::Hang},
    {"ntwaitfor", FailureSign::Hang},
    {"sem_wait", FailureSign::Hang},
    {"sched_yield", FailureSign::Hang},
    {"pthread_join", FailureSign::Hang},
    {"mutex_lock", FailureSign::Hang},
    {"rwlock_", FailureSign::Hang},
    {"atomic_wait", FailureSign::Hang},
    {"acquiresrwlock", FailureSign::Hang},
    {"sleepconditionvariable", FailureSign::Hang},
});

template <class Meaning, size_t kSize>
std::optional<Meaning> first_meaning(StringRef text, const std::array<Phrase<Meaning>, kSize>& phrases) {
  for (const auto& [phrase, meaning] : phrases) {
    if (text.contains(phrase)) return meaning;
  }
  return std::nullopt;
}

std::string exception_type(StringRef line) {
  for (const StringRef lead : {"an instance of '", "exception of type ", "C++ exception: "}) {
    const StringRef rest = line.split(lead).second;
    if (!rest.empty()) return parse_function_name(rest.split('\'').first.split(": ").first).text();
  }
  return "";
}

// gdb: "Thread 3 (Thread 0x7f.." and "Thread 3 "app" received signal". lldb: "thread #3, stop reason".
// macOS: "Thread 3 Crashed:" and "Thread 3:".
void read_thread(StringRef line, Headline& headline) {
  StringRef rest = line.split("thread ").second;
  const bool current = rest.consume_front("is ");
  const bool lldb = rest.consume_front("#");
  const std::optional<int> number = consume_number(rest);
  if (!number) return;
  const bool crashed = rest.starts_with(" crashed") && !rest.contains("thread state");
  const bool heads_stack = crashed || rest.starts_with(" (") || rest.starts_with(":") ||
                           (lldb && (rest.empty() || rest.starts_with(",")));
  headline.failed = current || crashed || headline.sign != FailureSign::Unknown;
  if (heads_stack && !current) headline.role = StackRole::Thread;
  if (heads_stack || headline.failed) headline.thread = *number;
}

}  // namespace

Headline read_headline(StringRef line) {
  const std::string lower = line.take_front(kLongestHeadline).lower();
  Headline headline;
  if (StringRef(lower).contains("summary: ")) return headline;  // Repeats the report that has just ended.
  headline.sign = first_meaning(lower, kSignPhrases).value_or(FailureSign::Unknown);
  headline.role = first_meaning(lower, kRolePhrases);
  if (headline.sign == FailureSign::Exception) headline.exception = exception_type(line);
  if (!headline.role) read_thread(lower, headline);
  return headline;
}

FailureSign sign_in_words(StringRef line) {
  const std::string lower = line.take_front(kLongestHeadline).lower();
  const std::optional<FailureSign> sign = first_meaning(lower, kSignPhrases);
  return sign ? *sign : first_meaning(lower, kLoosePhrases).value_or(FailureSign::Unknown);
}

std::optional<PastedFrame> frame_in_message(StringRef line) {
  PastedFrame frame;
  // "SUMMARY: ThreadSanitizer: data race log.cpp:34:5 in lib::Log::put(int)"
  if (const StringRef summary = line.split("SUMMARY: ").second.split("Sanitizer: ").second;
      !summary.empty()) {
    const auto [place, function] = summary.split(" in ");
    read_location(place, frame);
    frame.function = parse_function_name(function);
    if (sign_in_words(line) != FailureSign::Unknown && (!frame.file.empty() || !frame.function.empty()))
      return frame;
    return std::nullopt;
  }
  if (const size_t at = line.find(": runtime error: "); at != StringRef::npos) {
    if (read_location(line.take_front(at), frame)) return frame;
  }
  if (const size_t at = line.find(": Assertion ");
      at != StringRef::npos && read_location(line.take_front(at), frame)) {
    frame.function =
        parse_function_name(line.take_front(at).rsplit(":" + std::to_string(frame.line) + ": ").second);
    return frame;
  }
  // macOS and Windows: "Assertion failed: (x), function put, file log.cpp, line 34."
  auto [file, number] = line.split("Assertion failed: ").second.rsplit(", file ").second.rsplit(", line ");
  const std::optional<int> parsed = consume_number(number);
  if (parsed && read_location(file.str() + ":" + std::to_string(*parsed), frame)) return frame;
  return std::nullopt;
}

FailureSign sign_of(const PastedStack& stack) {
  constexpr size_t kLibraryFrames = 16;
  FailureSign sign = FailureSign::Unknown;
  for (size_t index = 0; index < std::min(stack.frames.size(), kLibraryFrames); ++index) {
    const std::vector<std::string>& parts = stack.frames[index].function.parts;
    if (parts.empty() || (parts.size() > 1 && parts[0] != "std" && parts[0] != "__cxxabiv1")) continue;
    const bool condition = parts.size() > 1 && StringRef(parts[1]).starts_with("condition_variable") &&
                           StringRef(parts.back()).contains("wait");
    const std::optional<FailureSign> shown = first_meaning(StringRef(parts.back()).lower(), kSignFunctions);
    sign = std::max(sign, condition ? FailureSign::Hang : shown.value_or(FailureSign::Unknown));
  }
  return sign;
}

std::string_view describe(FailureSign sign) {
  switch (sign) {
    case FailureSign::Unknown: return "not stated";
    case FailureSign::Hang: return "hang";
    case FailureSign::Abort: return "abort";
    case FailureSign::Crash: return "crash";
    case FailureSign::UndefinedBehavior: return "undefined behaviour";
    case FailureSign::Race: return "data race";
    case FailureSign::MemoryError: return "memory error";
    case FailureSign::Exception: return "uncaught exception";
    case FailureSign::Assertion: return "failed assertion";
  }
  return "";
}

std::string describe(FailureSign sign, const std::string& exception) {
  return std::string(describe(sign)) + (exception.empty() ? "" : " " + exception);
}

}  // namespace heddle
