#include "ticket_office.h"

int TicketOffice::buy() {
  int ticket = left_;
  while (ticket > 0 && !left_.compare_exchange_weak(ticket, ticket - 1)) {
  }
  return ticket;
}
