#include "account.h"

int main() {
  Account account;
  account.deposit(70);
  return account.withdraw(70) ? 0 : 1;
}
