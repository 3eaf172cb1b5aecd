// The stress test's own arguments reach the small test, and one that cannot be captured is named.
// RUN: %scratch
// RUN: %heddle_cxx -O2 -std=c++17 -I %S/Inputs %s -o stress
// RUN: %exits 1 %heddle run ./stress --fail-fast --jobs 1 --executions 2000
// RUN: %heddle minimize heddle-out/*.toml %S/Inputs/vault.h --class Vault --executions 500000 --out small \
// RUN:   --json report.json -- -std=c++17 | FileCheck %s
// CHECK: could not be captured, so generated values stand in: enter.greet.
// CHECK: to 2 threads and 2 calls.
// RUN: FileCheck %s --check-prefix JSON < report.json
// JSON: "scenario": "Vault a(-90210) | {{(a.)?}}enter(-90210, Door::Back, \"open sesame\", -77,
// JSON-SAME: Dial{314, 2.75}, {1234, 5678}, new Badge(\"ali baba\"),
#include <thread>

#include "vault.h"

int main() {
  Vault vault(-90'210);
  std::vector<std::thread> threads;
  for (int thread = 0; thread < 6; ++thread) {
    threads.emplace_back([&] {
      const auto badge = std::make_shared<Badge>("ali baba");
      for (int call = 0; call < 8; ++call) {
        vault.enter(-90'210, call % 2 == 0 ? Door::Side : Door::Back, "open sesame", -77, {314, 2.75},
                    {1234, 5678}, badge, [] {});
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
}
