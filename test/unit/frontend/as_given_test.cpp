#include <gtest/gtest.h>

#include "frontend/missing_includes.h"
#include "frontend/project_flags.h"
#include "frontend/source_text.h"
#include "support/random.h"
#include "support/text.h"

namespace heddle {
namespace {

ProjectFlags flags_of(const std::string& command) { return project_flags(split(command, ' '), "/p/build"); }

TEST(ProjectFlags, KeepWhatChangesTheMeaning) {
  const ProjectFlags read = flags_of(
      "ccache g++ -D A=1 -Wp,-DB,-UC,-MD,x.d -Xpreprocessor -DE -I ../include --include-directory=/i "
      "-isystem s "
      "-imacros m.h --std=gnu++17 -mrtm -mno-avx -march=x86-64-v2 -fno-threadsafe-statics -fshort-enums -O2 "
      "-g "
      "-Wall -Werror -fPIC -MD -MF a.d -o a.o -c ../a.cpp");
  EXPECT_EQ(join(read.flags, " "),
            "-DA=1 -I/p/include -I/i -isystem/p/build/s -imacrosm.h -std=gnu++17 -mrtm -mno-avx "
            "-march=x86-64-v2 -fno-threadsafe-statics -fshort-enums -DB -UC -DE");
  EXPECT_EQ(read.object, "/p/build/a.o");
  EXPECT_EQ(read.left_out, Words{});
}

TEST(ProjectFlags, AssertionsStayOn) {
  EXPECT_EQ(flags_of("cc -DNDEBUG -D NDEBUG=1 -Wp,-DNDEBUG -DNDEBUG_LOG a.c").flags, Words{"-DNDEBUG_LOG"});
}

TEST(ProjectFlags, NameWhatClangCannotUse) {
  const ProjectFlags read =
      flags_of("gcc -fplan9-extensions -m32 -march=cpu9000 -std=gnu11 -mthumb-only a.c");
  EXPECT_EQ(read.flags, Words{"-std=gnu11"});
  EXPECT_EQ(read.left_out, (Words{"-fplan9-extensions", "-m32", "-mthumb-only", "-march=cpu9000"}));
}

TEST(ProjectFlags, NoneLoadsOrWritesAFile) {
  EXPECT_EQ(
      flags_of("clang++ -fplugin=p.so -fpass-plugin=p.so -Xclang -load -Xclang p.so -Wp,-load,p.so -B bin "
               "--config=c.cfg -mllvm -x -fuse-ld=/bin/x -ftime-trace -fprofile-generate -fsanitize=thread "
               "-save-temps -Wl,-z,x -ivfsoverlay o.yaml -include-pch a.pch -flto a.cpp")
          .flags,
      Words{});
}

TEST(ProjectFlags, ACFileIsCUnlessTheProjectSaysOtherwise) {
  const auto is_c = [](const char* command) { return UserFlags(flags_of(command).flags).is_c("a.c"); };
  EXPECT_TRUE(is_c("gcc -std=c++17 -c a.c"));
  EXPECT_TRUE(is_c("g++ -x c -c a.c"));
  EXPECT_FALSE(is_c("g++ -c a.c"));
  EXPECT_FALSE(is_c("gcc -x c++ -c a.c"));
}

TEST(ProjectFlags, ReadingThemAgainChangesNothing) {
  const Words pool =
      split("-DA -D B -U C -Ii -I j -iquote q -include f.h -Wp,-DW -fwrapv -mavx2 -O2 -o x -w", ' ');
  Random random(1);
  for (int round = 0; round < 200; ++round) {
    Words command = {"cc"};
    for (uint64_t count = random.below(8); count > 0; --count) command.push_back(random.pick(pool));
    const Words once = project_flags(command, "/p").flags;
    EXPECT_EQ(project_flags(Words{"cc"} + once, "/q").flags, once) << join(command, " ");
  }
}

TEST(ImplementationMacro, IsTheOneUnderWhichDeclaredFunctionsAreDefined) {
  EXPECT_EQ(implementation_macro("#ifndef A_H\n#define A_H\nint f(int);\nAPI char *g(void);\n#endif\n"
                                 "#if defined(A_BUILD) && !defined(A_BUILT)\nint f(int x) { return x; }\n"
                                 "#ifdef A_FAST\nchar *g(void) { return 0; }\n#endif\n#endif\n"),
            "A_BUILD");
  EXPECT_EQ(
      implementation_macro("struct Q { int pop() const; };\n#ifdef Q_DEFINE\nint Q::pop() const {}\n#endif"),
      "Q_DEFINE");
}

TEST(ImplementationMacro, IsNoSwitchBetweenVariants) {
  for (const char* text : {"int f();\n#ifdef FAST\nint f() {}\n#else\nint f() {}\n#endif\n",
                           "#ifdef TRACE\nvoid dump();\nvoid dump() {}\n#endif\n",
                           "int f();\n#ifdef _WIN32\nint f() {}\n#endif\n",
                           "#define INLINE\nint f();\n#ifdef INLINE\nint f() {}\n#endif\n",
                           "int f();\n// #ifdef A\n/* int f() {} */\n", "#endif\n#else\n#if"})
    EXPECT_EQ(implementation_macro(text), "") << text;
}

TEST(WrittenArguments, AreOnlyTypesAndNumbers) {
  EXPECT_EQ(
      written_arguments(
          "Q<unsigned long,4> a; v<Q<std::pair<int,A*>>> b; // Q<no>\n if (Q<1 || x) f(Q<g({})>);", "Q"),
      (Words{"<unsigned long, 4>", "<std::pair<int, A*>>"}));
}

TEST(MissingHeaders, ComeFromTheNamesInErrors) {
  EXPECT_EQ(missing_standard_headers("a.h:1:1: error: no type named 'mutex' in namespace 'std'\n"
                                     "a.h:2:1: error: use of undeclared identifier 'memset'\n"
                                     "a.h:3:1: error: unknown type name 'pthread_mutex_t'\n"
                                     "a.h:4:1: error: implicit instantiation of undefined template "
                                     "'std::array<int, 2>'\n"
                                     "a.h:5:1: error: unknown type name 'strnig'\n"
                                     "a.h:6:1: error: no member named 'strlen' in 'Text'\n"),
            (Words{"mutex", "string.h", "pthread.h", "array"}));
}

}  // namespace
}  // namespace heddle
