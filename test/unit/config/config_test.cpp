#include <gtest/gtest.h>

#include "config/config_file.h"
#include "support/error.h"
#include "support/files.h"
#include "support/random.h"
#include "support/text.h"

namespace heddle {
namespace {

using Strings = std::vector<std::string>;

std::string error_of(const std::string& text) {
  try {
    Settings settings;
    apply_config(text, "heddle.toml", settings);
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

void expect_sample(const std::string& text) {
  Settings settings;
  bool strict = false;
  apply_config(text, "/project/heddle.toml", settings, {{"replay", {switch_option("strict", "", strict)}}});
  EXPECT_EQ(settings.search.seconds, 120);
  EXPECT_TRUE(settings.search.fail_fast && strict);
  EXPECT_EQ(std::pair(settings.search.shard, settings.search.shards), std::pair(1U, 8U));
  EXPECT_EQ(settings.search.out, "/project/found");
  EXPECT_EQ(settings.search.ignore, std::vector{FindingKind::DataRace});
  ASSERT_EQ(settings.search.suppressions.size(), 1U);
  EXPECT_EQ(settings.search.suppressions[0].file, "third_party/*");

  const ClassOptions queue = settings.class_options("::lib::Queue< int >");
  EXPECT_EQ(queue.exclude, (Strings{"debug_*", "size"}));
  EXPECT_EQ(queue.one_thread, (std::vector<Strings>{{"push"}, {"pop", "front"}}));
  EXPECT_EQ(queue.model, ConsistencyModel::Quiescent);
  ASSERT_EQ(queue.arguments.size(), 2U);
  EXPECT_EQ(queue.arguments[1].target + " " + queue.arguments[1].expression, "push.value make_job(2)");
  EXPECT_EQ(settings.class_options("lib::QueueView").exclude, Strings{"debug_*"});

  settings.class_flags = {{"method", {"clear"}}, {"exclude", {"swap"}}};
  EXPECT_EQ(settings.class_options("lib::Queue").methods, Strings{"clear"});
  EXPECT_EQ(settings.class_options("lib::Queue").exclude.size(), 3U);
}

TEST(ConfigFile, ReadsFormatOne) { expect_sample(read_file(INPUTS "format-1.toml")); }

TEST(ConfigFile, ReadsTheSameWithCrlfAndByteOrderMark) {
  const std::string clean = read_file(INPUTS "format-1.toml");
  std::string text = "\xEF\xBB\xBF";
  for (const std::string_view line : lines_of(clean)) text += concat(line, "\r\n");
  expect_sample(text);
}

TEST(ConfigFile, NamesTheLineAndTheWayOut) {
  EXPECT_EQ(error_of("\n[class.Q]\nmay_fial = 'x'"),
            "heddle.toml:3: unknown key 'may_fial'; did you mean 'may-fail'?");
  EXPECT_EQ(error_of("[[supression]]\nkind = 'crash'"),
            "heddle.toml:1: unknown key 'supression'; did you mean 'suppression'?");
  EXPECT_EQ(error_of("jobs = 0"), "heddle.toml:1: jobs: expected a whole number from 1 to 1024, not '0'");
  EXPECT_EQ(error_of("shard = '3/2'"), "heddle.toml:1: shard: expected a whole number from 1 to 2, not '3'");
  EXPECT_EQ(error_of("seed = [1]"), "heddle.toml:1: 'seed' takes a string, a number, true or false");
  EXPECT_EQ(error_of("format = 2\nnew = 1"),
            "heddle.toml:1: this Heddle reads configuration files of format 1 only");
  EXPECT_EQ(error_of("[[suppression]]"),
            "heddle.toml:1: a suppression needs a kind, a function, a file or a variable");
  EXPECT_TRUE(error_of("seed = 1\ntime = 30s").starts_with("heddle.toml:2: not valid TOML"));
}

TEST(ConfigFile, DeepKeysDoNotOverflowTheStack) {
  const auto nested = [](size_t depth) { return join(std::vector<std::string>(depth, "a"), ".") + " = 1"; };
  EXPECT_TRUE(error_of(nested(20'000)).starts_with("heddle.toml:1: unknown key 'a'"));
  EXPECT_TRUE(error_of(nested(200'000)).ends_with("may nest too deeply"));
}

TEST(Options, TimesHaveUnits) {
  EXPECT_EQ(parse_seconds("250ms"), 0.25);
  EXPECT_EQ(parse_seconds("1.5 H"), 5400);
  EXPECT_EQ(parse_seconds("3"), 3);
  for (const char* wrong : {"", "0s", "-1s", "s", "1d", "1m30s", "nan"})
    EXPECT_THROW(parse_seconds(wrong), Error) << wrong;
}

bool matches_by_definition(std::string_view pattern, std::string_view text) {
  if (pattern.empty()) return text.empty();
  if (pattern[0] != '*')
    return text.starts_with(pattern[0]) && matches_by_definition(pattern.substr(1), text.substr(1));
  return matches_by_definition(pattern.substr(1), text) ||
         (!text.empty() && matches_by_definition(pattern, text.substr(1)));
}

TEST(Globs, AgreeWithTheirDefinition) {
  Random random(1);
  const auto word = [&](std::string_view letters) {
    std::string text;
    for (uint64_t size = random.below(7); size > 0; --size) text += random.pick(letters);
    return text;
  };
  for (int round = 0; round < 5000; ++round) {
    const std::string pattern = word("ab*");
    const std::string text = word("ab");
    ASSERT_EQ(glob_matches(pattern, text), matches_by_definition(pattern, text)) << pattern << " on " << text;
  }
}

}  // namespace
}  // namespace heddle
