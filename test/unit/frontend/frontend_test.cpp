// The parts of the front end that need no compiler.

#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdio>

#include "frontend/cache.h"
#include "frontend/clang_runner.h"
#include "frontend/constants.h"
#include "frontend/pruning.h"
#include "support/files.h"
#include "support/words.h"

namespace heddle {
namespace {

TEST(Words, AreFoundInAnyStyleOfName) {
  EXPECT_EQ(words_of("__tryPopHTTPFront2_now"), (Words{"try", "pop", "http", "front", "now"}));
  EXPECT_TRUE(has_word("maxThreadCount", "size thread"));
  EXPECT_TRUE(has_word("timeout_millis", "milli*"));
  EXPECT_FALSE(has_word("block", "lock"));
}

TEST(Cache, ADamagedFileReadsLikeAMissingOne) {
  const std::string path = testing::TempDir() + "heddle-cached-" + std::to_string(getpid());
  write_cached(path, "two\nlines");
  EXPECT_EQ(read_cached(path), "two\nlines");
  const std::string whole = read_file(path);
  for (size_t at = 0; at < whole.size(); ++at) {
    write_file(path, std::string(whole).replace(at, 1, "?"));
    EXPECT_EQ(read_cached(path), std::nullopt) << at;
  }
  std::remove(path.c_str());
  EXPECT_EQ(read_cached(path), std::nullopt);
}

TEST(Constants, ComeFromCodeAndNotFromMessagesOrPaths) {
  Constants constants;
  mine_constants(R"(#include "other.h"
#define LIMIT 1'000
// "comment" 77
static_assert(true, "message");
void f() { if (name == "admin" && c != ';' && n > 0x40u) throw Error("denied"); open("/etc/passwd", 2.5f, "x");
)",
                 constants);
  EXPECT_EQ(constants.integers, (std::vector<int64_t>{1000, 64}));
  EXPECT_EQ(constants.strings, (Words{"admin", "x"}));
  EXPECT_EQ(constants.reals, std::vector{2.5});
  EXPECT_EQ(constants.characters, ";");
}

TEST(UserFlags, GoToTheStepThatTakesThem) {
  const UserFlags flags(
      {"-I", "a b", "-std=c++20", "-std=c11", "-l", "z", "x.a", "y.cpp", "-fsanitize=thread", "-o", "out"});
  EXPECT_EQ(flags.for_cxx(), (Words{"-I", "a b", "-std=c++20"}));
  EXPECT_EQ(flags.for_c(), (Words{"-I", "a b", "-std=c11", "-x", "c"}));
  EXPECT_EQ(flags.for_link(), (Words{"-I", "a b", "-l", "z", "x.a"}));
  EXPECT_EQ(flags.sources(), Words{"y.cpp"});
}

TEST(Blame, FollowsAnErrorBackToTheFirstLineThatCanGo) {
  const LineOwner push{LineOwner::Kind::Operation, "push(int)"};
  const HarnessSource source{
      "", {{LineOwner::Kind::Helper, "heddle_callback"}, push, {LineOwner::Kind::Operation, "pop()"}}};
  const auto blamed = blame(
      "/lib/queue.h:7:3: error: no member named 'x'\n"
      "heddle-harness.cpp:1:1: note: in instantiation of\n"
      "heddle-harness.cpp:2:9: note: in instantiation of\n"
      "heddle-harness.cpp:3:9: note: candidate\n",
      source);
  EXPECT_EQ(blamed, (std::map<LineOwner, std::string>{{push, "queue.h:7: no member named 'x'"}}));
}

}  // namespace
}  // namespace heddle
