#include <algorithm>
#include <iterator>

#include "frontend/ast/context.h"
#include "scenario/spelling.h"
#include "support/text.h"

namespace heddle {
namespace {

std::vector<Helper> callback_helpers() {
  return {
      {"heddle_touch_last",
       R"code(// Reads a number, or the number of a pair, and adds to it if it may. Returns what it should become.
template <class T>
long long heddle_touch(const T&, int, ...) {
  return 0;
}
template <class T, class = typename std::enable_if<std::is_arithmetic<T>::value>::type>
long long heddle_touch(const T& value, int amount, int) {
  return static_cast<long long>(value) + amount;
}
template <class T, class = typename std::enable_if<std::is_arithmetic<T>::value && !std::is_const<T>::value>::type>
long long heddle_touch(T& value, int amount, int) {
  if (amount != 0) value = static_cast<T>(static_cast<long long>(value) + amount);
  return static_cast<long long>(value);
}
template <class Key, class Value>
long long heddle_touch(std::pair<Key, Value>& entry, int amount, int) {
  return heddle_touch(entry.second, amount, 0);
}

// Only the last argument is changed: one before it is a key.
inline long long heddle_touch_last(int amount) { return amount; }
template <class Last>
long long heddle_touch_last(int amount, Last&& last) {
  return heddle_touch(std::forward<Last>(last), amount, 0);
}
template <class First, class Second, class... Rest>
long long heddle_touch_last(int amount, First&& first, Second&& second, Rest&&... rest) {
  heddle_touch(first, 0, 0);
  return heddle_touch_last(amount, std::forward<Second>(second), std::forward<Rest>(rest)...);
})code"},
      {"heddle_callback", R"code(// Stands in for any function. It returns `answer`, and may note each call.
template <class Result>
struct heddle_callback {
  heddle_callback(Result value, int number, bool note) : answer(std::move(value)), id(number), noted(note) {}
  template <class... Arguments>
  Result operator()(Arguments&&... arguments) const {
    if (noted) heddle_note(made_in, "callback", id, "", arguments...);
    if (act) act(action);
    const long long sum = heddle_touch_last(adds ? id : 0, std::forward<Arguments>(arguments)...);
    return reply(sum, std::integral_constant<bool, std::is_arithmetic<Result>::value && !std::is_same<Result, bool>::value>());
  }
  Result reply(long long sum, std::true_type) const { return adds ? static_cast<Result>(sum) : answer; }
  Result reply(long long, std::false_type) const { return answer; }
  Result answer;
  int id;
  bool noted;
  bool adds = false;
  unsigned made_in = heddle_harness::current_call();
  void (*act)(void*) = nullptr;
  void* action = nullptr;
};

template <>
struct heddle_callback<void> {
  heddle_callback(int number, bool note) : id(number), noted(note) {}
  template <class... Arguments>
  void operator()(Arguments&&... arguments) const {
    if (noted) heddle_note(made_in, "callback", id, "", arguments...);
    if (act) act(action);
    heddle_touch_last(adds ? id : 0, std::forward<Arguments>(arguments)...);
  }
  int id;
  bool noted;
  bool adds = false;
  unsigned made_in = heddle_harness::current_call();
  void (*act)(void*) = nullptr;
  void* action = nullptr;
};)code"},
      {"heddle_adding", R"code(// An update function: it adds its id to the number that it is given.
template <class Result>
heddle_callback<Result> heddle_adding(heddle_callback<Result> callback) {
  callback.adds = true;
  return callback;
})code"},
      {"heddle_acting", R"code(// A callback that does something of its own.
template <class Result, class Action>
heddle_callback<Result> heddle_acting(heddle_callback<Result> callback, Action action) {
  callback.action = new Action(action);
  callback.act = [](void* kept) { (*static_cast<Action*>(kept))(); };
  return callback;
})code"},
      {"heddle_throw",
       "#ifdef __cpp_exceptions\n#include <exception>\ninline void heddle_throw() { throw std::exception(); "
       "}\n#endif"},
      {"heddle_large",
       R"code(// As large as a closure with a few captures, which std::function keeps on the heap.
template <class Callback>
struct heddle_captures : Callback {
  explicit heddle_captures(Callback callback) : Callback(std::move(callback)) {}
  char captures[32] = {};
};

template <class Callback>
heddle_captures<Callback> heddle_large(Callback callback) {
  return heddle_captures<Callback>(std::move(callback));
})code"},
  };
}

std::vector<Helper> descriptor_helpers() {
  return {
      {"heddle_own_number", R"code(#include <fcntl.h>
#include <unistd.h>

// So that it does not depend on what other threads have opened.
inline int heddle_own_number(int descriptor) {
  const int own = ::fcntl(descriptor, F_DUPFD, 100 + 4 * static_cast<int>(heddle_harness::current_call() % 200));
  ::close(descriptor);
  return own;
})code"},
      {"heddle_file", R"code(#include <sys/mman.h>

inline int heddle_file() {
  const int file = heddle_own_number(::memfd_create("file", 0));
  return ::pwrite(file, "line\n", 5, 0) == 5 ? file : -1;
})code"},
      {"heddle_socket", R"code(#include <sys/socket.h>

// Its peer has sent a line and no more, and takes whatever it is sent.
inline int heddle_socket() {
  int ends[2];
  if (::socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0 || ::write(ends[1], "line\n", 5) != 5) return -1;
  ::shutdown(ends[1], SHUT_WR);
  return heddle_own_number(ends[0]);
})code"},
  };
}

}  // namespace

// They must compile as C++11, with or without exceptions.
std::vector<Helper> fixed_helpers() {
  std::vector<Helper> helpers = {
      {"heddle_type", "template <class T>\nusing heddle_type = T;"},
      {"heddle_opaque", "struct heddle_opaque;  // What a handle of type void* points to."},
      {"heddle_access", R"code(template <class Tag, typename Tag::type Member>
struct heddle_access {
  friend typename Tag::type heddle_pointer(Tag) { return Member; }
};)code"},
      {"heddle_guarded", "volatile int heddle_guarded[64];  // For each object, what its lock protects."},
      {"heddle_put", R"code(template <class T>
void heddle_put(heddle_harness::Text& out, const T&, ...) {
  out.add("_");
}
template <class T,
          class = typename std::enable_if<std::is_arithmetic<T>::value || std::is_enum<T>::value>::type>
void heddle_put(heddle_harness::Text& out, const T& value, int) {
  out.real(static_cast<double>(value));
}
template <class T>
auto heddle_put(heddle_harness::Text& out, const T& value, int)
    -> decltype(out.quoted(value.c_str(), value.size())) {
  out.quoted(value.c_str(), value.size());
}
template <class First, class Second>
void heddle_put(heddle_harness::Text& out, const std::pair<First, Second>& value, int) {
  heddle_put(out, value.first, 0);
  out.add(": ");
  heddle_put(out, value.second, 0);
})code"},
      {"heddle_note", R"code(template <class... Arguments>
void heddle_note(unsigned made_in, const char* name, int id, const char* method,
                 const Arguments&... arguments) {
  heddle_harness::Note note(sizeof...(arguments) == 0 ? 0 : made_in);
  note.text.add(name);
  note.text.number(id);
  note.text.add(method);
  note.text.add("(");
  int count = 0;
  const int each[] = {0, (note.text.add(count++ ? ", " : ""), heddle_put(note.text, arguments, 0), 0)...};
  static_cast<void>(each), static_cast<void>(count);
  note.text.add(")");
})code"},
      {"heddle_keep", R"code(// Keeps an object alive after the call, for a callee that holds it only weakly.
template <class Pointer>
Pointer heddle_keep(Pointer pointer) {
  return *new Pointer(std::move(pointer));
})code"},
  };
  std::ranges::copy(callback_helpers(), std::back_inserter(helpers));
  std::ranges::copy(descriptor_helpers(), std::back_inserter(helpers));
  return helpers;
}

std::string add_helper(Context& context, std::string_view stem, const std::string& key, const Pattern& code) {
  const auto [entry, is_new] = context.helper_names.try_emplace(concat(stem, ' ', key));
  if (is_new) {
    entry->second = concat("heddle_", stem, '_', context.helper_names.size());
    context.model().helpers.push_back({entry->second, fill_holes(code, {entry->second})});
  }
  return entry->second;
}

void add_include(Context& context, const std::string& header) {
  std::vector<std::string>& includes = context.model().includes;
  if (std::ranges::find(includes, header) == includes.end()) includes.push_back(header);
}

}  // namespace heddle
