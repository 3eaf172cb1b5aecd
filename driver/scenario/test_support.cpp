#include "scenario/test_support.h"

namespace heddle {

const std::string_view kTestText = R"code(namespace heddle_harness {

alignas(64) char items[16][256];
inline void* item(long long number) { return items[number & 15]; }

// A result, as text.
struct Text {
  std::string text;
  std::multiset<std::string> collected;

  void add(const char* more) { text += more; }
  void next() { text += text.empty() ? "" : ", "; }
  void number(long long value) { text += std::to_string(value); }
  void natural(unsigned long long value) { text += std::to_string(value); }
  void real(double value) { format("%.15g", value); }
  void quoted(const char* characters, std::size_t size) {
    text += '"';
    for (unsigned char c : std::string(characters, size)) {
      if (c == '\n')
        add("\\n");
      else
        format(c == '"' || c == '\\' ? "\\%c" : c < ' ' || c > '~' ? "\\%03o" : "%c", c);
    }
    text += '"';
  }
  void pointer(const volatile void* address) {
    for (int i = 0; i < 16; ++i) {
      if (address == items[i]) return format("item(%d)", i);
    }
    add(address ? "non-null" : "null");
  }
  void collect(const Text& one) { collected.insert(one.text); }
  void add_collected(const Text& all) {
    int count = 0;
    for (const std::string& one : all.collected) text += (count++ ? ", " : "") + one;
  }
  template <class T>
  void format(const char* pattern, T value) {
    char buffer[32];
    std::snprintf(buffer, sizeof buffer, pattern, value);
    text += buffer;
  }
};

// What the stand-ins were called with: in the call that they were
// made for, and at any other time.
std::mutex notes_mutex;
thread_local unsigned this_call;
thread_local Text* own_notes;
Text other_notes;
inline unsigned current_call() { return this_call; }

struct Note {
  explicit Note(unsigned call) : made_in(call) {}
  ~Note() {
    std::lock_guard<std::mutex> lock(notes_mutex);
    (this_call != 0 && made_in == this_call ? *own_notes : other_notes).collect(text);
  }
  unsigned made_in;
  Text text;
};

inline void add_notes(Text& out, const Text& notes) {
  std::lock_guard<std::mutex> lock(notes_mutex);
  if (notes.collected.empty()) return;
  out.next();
  out.add("called ");
  out.add_collected(notes);
}

}  // namespace heddle_harness
)code";

const std::string_view kTestIgnoresRaces = R"(// The search that wrote this test ignored data races.
extern "C" __attribute__((weak)) void AnnotateBenignRaceSized(const char*, int, const volatile void*,
                                                              unsigned long, const char*);
static void heddle_test_ignore_races() {
  if (AnnotateBenignRaceSized) AnnotateBenignRaceSized(__FILE__, __LINE__, nullptr, 1UL << 62, "all");
}
)";

const std::string_view kTestFolder = R"(#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

// These calls use files, which must be neither yours nor those of an earlier run.
static char own_folder[64];

static void remove_own_folder() {
  const auto remove_entry = [](const char* path, const struct stat*, int, FTW*) { return remove(path); };
  nftw(own_folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

__attribute__((constructor(101))) static void enter_own_folder() {
  snprintf(own_folder, sizeof own_folder, "/tmp/heddle-test-%d-XXXXXX", getpid());
  if (mkdtemp(own_folder) == nullptr || chdir(own_folder) != 0) abort();
  setenv("HOME", own_folder, 1);
  setenv("TMPDIR", own_folder, 1);
  atexit(remove_own_folder);
  at_quick_exit(remove_own_folder);
}
)";

const std::string_view kTestJudge = R"code(namespace heddle_test {

using heddle_harness::Text;

struct Record {
  std::mutex mutex;
  std::string result = "not made";
  int begin = 0;
  int end = 1 << 30;
};

std::mutex mutex;
std::vector<Record> records(heddle_test_calls);
int ticks;

// A lock that all calls share orders them, which would hide a
// fault of the memory orders.
inline void record(int index, const std::string& result, int Record::*time) {
  std::unique_lock<std::mutex> shared(mutex, std::defer_lock);
  if (heddle_test_orders_calls) {
    shared.lock();
    records[index].*time = ++ticks;
  }
  std::lock_guard<std::mutex> own(records[index].mutex);
  records[index].result = result;
}

inline std::string result_of(int index) {
  std::lock_guard<std::mutex> own(records[index].mutex);
  return records[index].result;
}

template <class Body>
void call(int index, Body body) {
  record(index, "blocked", &Record::begin);
  Text out, notes;
  heddle_harness::this_call = index + 1;
  heddle_harness::own_notes = &notes;
#ifdef __cpp_exceptions
  try {
    body(out);
  } catch (...) {
    char* type = abi::__cxa_demangle(abi::__cxa_current_exception_type()->name(), nullptr, nullptr, nullptr);
    out.text = std::string("threw ") + (type ? type : "");
    std::free(type);
  }
#else
  body(out);
#endif
  heddle_harness::this_call = 0;
  if (!notes.collected.empty()) heddle_harness::add_notes(out, notes);
  record(index, out.text, &Record::end);
}

// What the calls give when they are made one after the other, in
// this order. "*" is any result.
struct Serial {
  std::vector<int> order;
  std::vector<std::string> results;
};

inline bool explains(const Serial& serial, int calls) {
  for (int i = 0; i < calls; ++i) {
    const std::string result = result_of(i);
    const bool ended = result != "blocked" && result != "not made";
    if (serial.results[i] == "*" ? !ended : serial.results[i] != result) return false;
  }
  for (std::size_t i = 0; i < serial.order.size(); ++i) {
    for (std::size_t later = i + 1; later < serial.order.size(); ++later) {
      if (records[serial.order[later]].end < records[serial.order[i]].begin) return false;
    }
  }
  return true;
}

inline bool explained(const std::vector<Serial>& serials, int calls) {
  for (const Serial& serial : serials) {
    if (explains(serial, calls)) return true;
  }
  return false;
}

[[noreturn]] inline void fail(const std::vector<const char*>& names) {
  std::fprintf(stderr,
               "No serial order of the calls gives "
               "this:\n");
  int index = 0;
  for (const char* name : names) std::fprintf(stderr, "  %s: %s\n", name, result_of(index++).c_str());
  std::abort();
}

}  // namespace heddle_test
)code";

}  // namespace heddle
