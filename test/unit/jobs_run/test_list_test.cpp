#include "jobs/run/test_list.h"

#include <gtest/gtest.h>

namespace heddle {
namespace {

using Names = std::vector<std::string>;

TEST(TestList, GoogleTestHasCommentsAndMayPrintOtherLines) {
  EXPECT_EQ(parse_test_list(
                "Running main() from main.cc\n  indented\nPlain.\n  One\nMany/Typed/0.  # TypeParam = int\n"
                "  Two/1  # GetParam() = a b\nAll done.\n  really\n",
                Framework::GoogleTest),
            (Names{"Plain.One", "Many/Typed/0.Two/1"}));
}

TEST(TestList, CatchQuotesOnlyWhatStartsWithAHash) {
  EXPECT_EQ(parse_test_list("adds, twice\n\"#12 fixed\"\n", Framework::Catch2),
            (Names{"adds, twice", "#12 fixed"}));
  EXPECT_EQ(argument_selecting("a, [b]", Framework::Catch2), R"("a\, \[b\]")");
}

TEST(TestList, DoctestListsBetweenRules) {
  const std::string rule(79, '=');
  EXPECT_EQ(parse_test_list("[doctest] listing\n" + rule + "\nfirst one\nsecond\n" + rule + "\n[doctest] 2\n",
                            Framework::Doctest),
            (Names{"first one", "second"}));
}

TEST(TestList, BoostTestListsOnlyEnabledLeaves) {
  EXPECT_EQ(parse_test_list("top*\nsuite*\n    inner*: what it does\n        leaf*\n    off \n    last*\n",
                            Framework::BoostTest),
            (Names{"top", "suite/inner/leaf", "suite/last"}));
}

}  // namespace
}  // namespace heddle
