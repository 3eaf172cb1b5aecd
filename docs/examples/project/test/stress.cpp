#include <thread>

#include "ticket_office.h"

int main() {
  TicketOffice office;
  int theirs = 0;
  std::thread other([&] { theirs = office.buy(); });
  const int mine = office.buy();
  other.join();
  return mine != theirs ? 0 : 1;
}
