#pragma once

#include <atomic>

// Sells numbered tickets until none is left.
class TicketOffice {
 public:
  static constexpr int kTickets = 2;

  // The ticket's number, or 0 when sold out.
  int buy();
  int left() const { return left_; }

 private:
  std::atomic<int> left_{kTickets};
};
