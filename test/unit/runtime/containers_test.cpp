// The runtime's own containers and the wire format, against the standard library on seeded random input.
#include <gtest/gtest.h>

#include <map>
#include <random>
#include <set>

#include "base/index_map.h"
#include "heddle/abi/wire.h"
#include "world/thread_set.h"

namespace heddle::rt {
namespace {

TEST(ThreadSet, AgreesWithStdSet) {
  std::mt19937 random(1);
  for (const unsigned range : {5U, 64U, 65U, 300U, kMaxThreads}) {
    ThreadSet set;
    std::set<ThreadId> expected;
    for (int round = 0; round < 300; ++round) {
      const auto thread = static_cast<ThreadId>(random() % range);
      ThreadSet one;
      one.add(thread);
      ASSERT_EQ(one.within(set), expected.contains(thread));
      if (random() % 3 == 0) {
        set.remove(one);
        expected.erase(thread);
      } else {
        set.add(one);
        expected.insert(thread);
      }
      ASSERT_EQ(set.count(), expected.size());
      ASSERT_EQ(set.empty(), expected.empty());
      if (expected.empty()) continue;
      const unsigned rank = random() % expected.size();
      ASSERT_EQ(set.nth(rank), *std::next(expected.begin(), rank));
      const auto next = expected.upper_bound(thread);
      ASSERT_EQ(set.after(thread), next != expected.end() ? *next : *expected.begin());
    }
  }
}

TEST(IndexMap, NumbersKeysInOrderOfFirstAppearance) {
  std::mt19937_64 random(2);
  IndexMap map;
  std::map<uint64_t, uint32_t> expected;
  for (int round = 0; round < 5000; ++round) {
    const uint64_t key = random() % 2000 << 40;
    const auto [entry, is_new] = expected.emplace(key, expected.size());
    ASSERT_EQ(map.find(key), is_new ? IndexMap::kAbsent : entry->second);
    ASSERT_EQ(map.insert(key).index, entry->second);
  }
}

TEST(Wire, ReadsBackWhatItWroteAndRejectsEveryCutOffFrame) {
  Request request;
  request.plan.points = {1, 2};
  request.scenario.threads = {{{3, "abc"}}, {}};
  const std::string bytes = wire::encode(request);
  Request copy;
  ASSERT_TRUE(wire::decode(bytes, copy));
  EXPECT_EQ(copy.scenario.threads.at(0).at(0).arguments, "abc");
  EXPECT_EQ(wire::encode(copy), bytes);
  for (size_t size = 0; size < bytes.size(); ++size) ASSERT_FALSE(wire::decode(bytes.substr(0, size), copy));
}

}  // namespace
}  // namespace heddle::rt
