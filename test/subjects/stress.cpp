// A stress test for each subject, as its maintainer would write it: stress NAME THREADS CALLS.
#include <atomic>
#include <cassert>
#include <deque>
#include <functional>
#include <map>
#include <string>
#include <thread>
#include <vector>

#include "crossing/buggy/crossing.h"
#include "flusher/buggy/flusher.h"
#include "gate/buggy/gate.h"
#include "gauge/buggy/gauge.h"
#include "journal/buggy/journal.h"
#include "permits/buggy/permits.h"
#include "playlist/buggy/playlist.h"
#include "ring/buggy/ring.h"
#include "seat_map/buggy/seat_map.h"
#include "session/buggy/session.h"
#include "settings/buggy/settings.h"
#include "shelf/buggy/shelf.h"

namespace {

int thread_count;
int call_count;

void hammer(const std::function<void(int thread, int call)>& make_call) {
  std::vector<std::thread> threads;
  for (int thread = 0; thread < thread_count; ++thread) {
    threads.emplace_back([&make_call, thread] {
      for (int call = 0; call < call_count; ++call) make_call(thread, call);
    });
  }
  for (std::thread& thread : threads) thread.join();
}

void crossing() {
  Crossing crossing;
  hammer([&](int thread, int call) { (thread + call) % 2 == 0 ? crossing.go_east() : crossing.go_west(); });
}

void flusher() {
  Flusher flusher;
  hammer([&](int, int call) { call % 2 == 0 ? static_cast<void>(flusher.flushed()) : flusher.request(); });
}

void gate() {
  std::deque<Gate> gates(call_count / 2);
  hammer([&](int thread, int call) {
    Gate& gate = gates[call / 2];
    if (call % 2 == 1) {
      assert(gate.is_open());
    } else {
      thread == call % thread_count ? gate.open() : gate.pass();
    }
  });
}

void gauge() {
  Gauge gauge;
  hammer([&](int thread, int call) {
    call % 3 == 0 ? gauge.record(thread * call) : static_cast<void>(call % 3 == 1 ? gauge.peak() : gauge.samples());
  });
}

void journal() {
  Journal journal;
  hammer([&](int thread, int call) { call % 2 == 0 ? journal.append(thread) : static_cast<void>(journal.first()); });
}

void permits() {
  Permits permits;
  hammer([&](int, int) {
    if (permits.acquire()) permits.release();
  });
}

void playlist() {
  Playlist playlist;
  hammer([&](int thread, int call) {
    if (call % 3 == 0) playlist.add("song " + std::to_string(thread));
    if (call % 3 == 1) playlist.last();
    if (call % 3 == 2) playlist.drop_last();
  });
}

// Each pair of threads has a ring. A value may not come out twice.
void ring() {
  std::deque<Ring> rings((thread_count + 1) / 2);
  std::vector<int> latest(thread_count);
  hammer([&](int thread, int call) {
    Ring& ring = rings[thread / 2];
    if (thread % 2 == 0) {
      ring.push(call + 1);
    } else if (const std::optional<int> value = ring.pop()) {
      assert(*value > latest[thread]);
      latest[thread] = *value;
    }
  });
}

void seat_map() {
  SeatMap seats;
  std::atomic<int> booked{0};
  hammer([&](int thread, int call) {
    const int seat = (thread * 7 + call) % 40;
    booked += call % 4 == 3 ? -int{seats.cancel(seat)} : int{seats.book(seat)};
  });
  assert(seats.booked() == booked);
}

void session() {
  Session session;
  hammer([&](int thread, int call) {
    if (call % 3 == 0) session.log_in(thread);
    if (call % 3 == 1) session.renew();
    if (call % 3 == 2) session.log_out();
  });
}

void settings() {
  Settings settings;
  hammer([&](int thread, int call) {
    if ((thread + call) % 10 == 0) {
      settings.set("profile.reset", 0);
    } else if (call % 2 == 0) {
      settings.set("key " + std::to_string(call), thread);
    } else {
      assert(settings.get("volume") == 5);
    }
  });
}

void shelf() {
  Shelf shelves[5];
  hammer([&](int thread, int call) {
    Shelf& shelf = shelves[(thread + call) % 5];
    call % 2 == 0 ? shelf.stock(call) : shelf.swap(shelves[thread * call % 5]);
  });
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  const std::map<std::string, void (*)()> tests = {
      {"crossing", crossing}, {"flusher", flusher}, {"gate", gate},         {"gauge", gauge},
      {"journal", journal},   {"permits", permits}, {"playlist", playlist}, {"ring", ring},
      {"seat_map", seat_map}, {"session", session}, {"settings", settings}, {"shelf", shelf}};
  thread_count = std::stoi(argv[2]);
  call_count = std::stoi(argv[3]);
  tests.at(argv[1])();
}
