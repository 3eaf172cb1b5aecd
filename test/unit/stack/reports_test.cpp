#include <gtest/gtest.h>

#include "jobs/reproduce/stack/crash_report.h"

namespace heddle {
namespace {

std::string reduced(std::string_view text) { return parse_function_name(text).text(); }

TEST(FunctionNames, KeepTheClassWithItsTemplateArguments) {
  const auto instance = [](std::string_view text) { return parse_function_name(text).instance(); };
  EXPECT_EQ(instance("std::optional<int> lib::Queue<int, 4ul>::pop<char>(long) const"),
            "lib::Queue<int, 4ul>");
  EXPECT_EQ(instance("_ZN3lib5QueueINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEE3popEv"),
            "lib::Queue<std::string>");
  EXPECT_EQ(instance("Queue<class std::__1::vector<struct Job *> >::~Queue()"), "Queue<std::vector<Job *> >");
  EXPECT_EQ(instance("lib::Queue::pop()"), "");
  // It becomes source code, so only a type may pass.
  EXPECT_EQ(instance("lib::Queue<decltype([] { run(); })>::pop()"), "");
  EXPECT_EQ(instance("lib::Queue<int; #include \"x\">::pop()"), "");
}

TEST(FunctionNames, SpellingsOfOneFunctionAgree) {
  for (const char* text :
       {"lib::Queue<int>::push(int&&)", "bool lib::Queue<std::__1::pair<int, int> >::push<int&>(int&) const",
        "lib::(anonymous namespace)::Queue<>::push[abi:cxx11]()", "lib::Queue >::push (this=0x1)",
        "_ZN3lib5QueueIiE4pushEOi+0x1a", "__ZN3lib5QueueIiE4pushEOi + 26", "?push@?$Queue@H@lib@@QEAAXH@Z",
        "std::vector<int>* lib::Queue<void (*)(int)>::push at q.h:3"}) {
    EXPECT_EQ(reduced(text), "lib::Queue::push") << text;
  }
}

TEST(FunctionNames, OperatorsAndDestructorsKeepTheirNames) {
  EXPECT_EQ(reduced("lib::Map<int>::operator[](int)"), "lib::Map::operator[]");
  EXPECT_EQ(reduced("lib::Log::operator<< <int> (this=0x1)"), "lib::Log::operator<<");
  EXPECT_EQ(reduced("lib::Task::operator()(int) const"), "lib::Task::operator()");
  EXPECT_EQ(reduced("lib::Flag::operator bool() const"), "lib::Flag::operator bool");
  EXPECT_EQ(reduced("lib::Pool::~Pool()"), "lib::Pool::~Pool");
}

TEST(FunctionNames, ALambdaIsNamedByTheFunctionAroundIt) {
  for (const char* text :
       {"lib::Pool::run()::{lambda()#1}::operator()() const", "lib::Pool::run()::$_0::operator()() const",
        "lib::Pool::run() const::'lambda'()::operator()()",
        "lib::Pool::run::__l2::<lambda_1>::operator()()"}) {
    EXPECT_EQ(reduced(text), "lib::Pool::run::(lambda)") << text;
  }
}

TEST(FunctionNames, OnlyOuterScopesMayBeMissing) {
  const FunctionName known = parse_function_name("lib::Queue<int>::push(int)");
  EXPECT_TRUE(same_function(parse_function_name("Queue::push"), known));
  EXPECT_FALSE(same_function(parse_function_name("lib::Stack::push"), known));
  EXPECT_FALSE(same_function(parse_function_name("other::Queue::push"), known));
  EXPECT_FALSE(same_function(parse_function_name("lib::Queue::push()::$_0::operator()"), known));
}

TEST(CrashReports, ADumpWithoutASignalIsAHang) {
  const auto reports = read_crash_reports(
      "Thread 2 (Thread 0x7fd6fbd3a6c0 (LWP 2)):\n#0  __lll_lock_wait () at lock.c:49\n#1  0x55 in "
      "Gate::pass "
      "(this=0x1) at gate.h:9\n\n"
      "Thread 1 (Thread 0x7f00 (LWP 1)):\n#0  0x56 in spin () at main.cpp:4\n");
  ASSERT_EQ(reports.size(), 1U);
  EXPECT_EQ(reports[0].sign, FailureSign::Hang);
  ASSERT_EQ(reports[0].stacks.size(), 2U);
  EXPECT_EQ(reports[0].stacks[0].role, StackRole::Thread);
  EXPECT_TRUE(reports[0].stacks[0].waits);
  EXPECT_FALSE(reports[0].stacks[1].waits);
}

TEST(CrashReports, TheCauseOfAnAbortIsKept) {
  const std::string stack = "Program received signal SIGABRT, Aborted.\n#0  0x7f in abort () at abort.c:79\n";
  const auto thrown =
      read_crash_reports("terminate called after throwing an instance of 'std::out_of_range'\n" + stack);
  EXPECT_EQ(thrown[0].sign, FailureSign::Exception);
  EXPECT_EQ(thrown[0].exception, "std::out_of_range");
  EXPECT_EQ(read_crash_reports(stack + "#1  0x7f in __assert_fail () at assert.c:1\n")[0].sign,
            FailureSign::Assertion);
  EXPECT_EQ(read_crash_reports(stack + "#1  0x7f in malloc_printerr () at malloc.c:1\n")[0].sign,
            FailureSign::MemoryError);
  EXPECT_EQ(read_crash_reports(stack)[0].sign, FailureSign::Abort);
}

TEST(CrashReports, AMessageAloneNamesAPlace) {
  for (const char* text : {"app: src/pool.h:87: void lib::Pool::take(int): Assertion `n > 0' failed.",
                           "Assertion failed: (n > 0), function take, file src/pool.h, line 87."}) {
    const auto reports = read_crash_reports(text);
    ASSERT_EQ(reports.size(), 1U) << text;
    EXPECT_EQ(reports[0].sign, FailureSign::Assertion);
    EXPECT_EQ(reports[0].stacks[0].frames[0].file, "src/pool.h");
    EXPECT_EQ(reports[0].stacks[0].frames[0].line, 87U);
  }
}

TEST(CrashReports, ASummaryAloneNamesAPlace) {
  const auto race =
      read_crash_reports("SUMMARY: ThreadSanitizer: data race /src/pool.h:87:13 in lib::Pool::take(int)");
  ASSERT_EQ(race.size(), 1U);
  EXPECT_EQ(race[0].sign, FailureSign::Race);
  EXPECT_EQ(race[0].stacks[0].frames[0],
            (PastedFrame{parse_function_name("lib::Pool::take"), "/src/pool.h", 87}));
  EXPECT_EQ(read_crash_reports("SUMMARY: AddressSanitizer: SEGV (/app+0x4f2) in take")[0].sign,
            FailureSign::Crash);
  EXPECT_TRUE(read_crash_reports("SUMMARY: AddressSanitizer: 8 byte(s) leaked in 1 allocation(s).").empty());
}

TEST(StatedFailures, NeedNoStack) {
  EXPECT_EQ(read_stated_failure("so:\ndouble free or corruption (out)\nAborted").sign,
            FailureSign::MemoryError);
  EXPECT_EQ(read_stated_failure("It deadlocks at night.").sign, FailureSign::Hang);
  EXPECT_EQ(read_stated_failure("terminate called after throwing an instance of 'Full'").exception, "Full");
  EXPECT_EQ(read_stated_failure("trace:\n0x401e52\n0x401a00\n0x7f5a1b2e1299\n").line, 2U);
  EXPECT_EQ(read_stated_failure("It went wrong at 0x10 on day 3.").line, 0U);
}

TEST(CrashReports, TwoFailuresStayApart) {
  const auto reports = read_crash_reports(
      "SIGSEGV\n#0 0x1 in a::f() a.h:1\n#1 0x2 in main m.cpp:2\nSIGABRT\n#0 0x1 in b::g() b.h:1\n");
  ASSERT_EQ(reports.size(), 2U);
  EXPECT_EQ(reports[1].sign, FailureSign::Abort);
  EXPECT_EQ(reports[1].line, 5U);
}

TEST(CrashReports, ProseHoldsNoStack) {
  EXPECT_TRUE(read_crash_reports("").empty());
  EXPECT_TRUE(
      read_crash_reports("I call lib::Pool::take often.\n  lib::Pool::give(x);\na.cpp:3:1: warning: b\n")
          .empty());
  EXPECT_TRUE(read_crash_reports("Same as #12 I think!\nIt crashed at 0x10 on day 3.\n").empty());
}

}  // namespace
}  // namespace heddle
