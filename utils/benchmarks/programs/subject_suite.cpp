// A library's test suite in small: two threads on each of several subjects, one subject after another.
#include <string>
#include <thread>

#include "gauge.h"
#include "journal.h"
#include "permits.h"
#include "playlist.h"
#include "seat_map.h"
#include "session.h"
#include "settings.h"
#include "shelf.h"

namespace {

void together(const auto& one, const auto& other) {
  constexpr int kRounds = 8;
  const auto repeat = [](const auto& body) {
    for (int round = 0; round < kRounds; ++round) body(round);
  };
  std::thread first([&] { repeat(one); });
  std::thread second([&] { repeat(other); });
  first.join();
  second.join();
}

}  // namespace

int main() {
  Gauge gauge;
  together([&](int round) { gauge.record(round); }, [&](int) { gauge.record(gauge.peak()); });

  Journal journal;
  together([&](int round) { journal.append(round); }, [&](int) { journal.append(journal.first()); });

  Permits permits;
  permits.acquire();
  permits.acquire();
  const auto borrow = [&](int) {
    if (permits.acquire()) permits.release();
  };
  together(borrow, borrow);

  Playlist playlist;
  const auto play = [&](int) {
    playlist.add("title");
    playlist.last();
    playlist.drop_last();
  };
  together(play, play);

  SeatMap seats;
  const auto book = [&](int round) {
    if (seats.book(round % 3) && round % 2 == 0) seats.cancel(round % 3);
  };
  together(book, book);

  Session session;
  const auto visit = [&](int round) {
    session.log_in(round);
    session.renew();
    session.log_out();
  };
  together(visit, visit);

  Settings settings;
  const auto configure = [&](int round) { settings.set(std::to_string(round % 3), settings.get("volume")); };
  together(configure, configure);

  Shelf left;
  Shelf right;
  together([&](int) { left.swap(right); }, [&](int) { right.swap(left); });
}
