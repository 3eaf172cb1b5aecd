// heddle-cc takes what Clang takes, adds no warning of its own, and links the runtime only where Clang links.
// RUN: %scratch
// RUN: %heddle_cc -Werror -E %s | FileCheck %s --check-prefix=PREPROCESSED
// RUN: %heddle_cc -Werror -M %s | FileCheck %s --check-prefix=DEPENDENCIES
// RUN: %heddle_cc -Werror -fsyntax-only %s
// RUN: %heddle_cc -Werror -S %s -o unit.s && %heddle_cc -Werror -c unit.s -o assembled.o
// RUN: %heddle_cc -Werror -x c-header %s -o unit.pch && %heddle_cc -Werror -include-pch unit.pch -c -x c /dev/null -o null.o
// RUN: %heddle_cc --version | FileCheck %s --check-prefix=VERSION
// RUN: %heddle_cc -v 2>&1 | FileCheck %s --check-prefix=VERSION
// RUN: not %heddle_cc -o nothing 2>&1 | FileCheck %s --check-prefix=NO-INPUT
// PREPROCESSED: int built_for_heddle = 1;
// DEPENDENCIES: drop_in.o:
// VERSION: clang version
// NO-INPUT: no input files

// Debug information is the default, and can be turned off.
// RUN: %heddle_cc -Werror -c %s -o unit.o && llvm-readelf -S unit.o | grep debug_info
// RUN: %heddle_cc -Werror -c %s -g0 -o bare.o && llvm-readelf -S bare.o | not grep debug_info

// A response file, as an editor on Windows saves it.
// RUN: printf '\xef\xbb\xbf-c\r\n"%%s" -o "two words.o"\r\n' %s > arguments
// RUN: %heddle_cc -### @arguments 2>&1 | not grep libheddle_rt
// RUN: %heddle_cc -Werror @arguments && test -f "two words.o"

// RUN: %heddle_cc -Werror -r unit.o -o partial.o
// RUN: %heddle_cc -Werror -Wl,--as-needed -lm partial.o -o program && ./program
// RUN: %heddle_cc -Werror -shared -fPIC -Wl,--no-undefined %s -o libunit.so
// RUN: llvm-readelf -d program | grep 'NEEDED\|FLAGS)' | FileCheck %s --check-prefix=LINKED
// RUN: llvm-readelf -d libunit.so | grep 'NEEDED\|FLAGS)' | FileCheck %s --check-prefix=LINKED
// LINKED-NOT: NEEDED
// LINKED: NEEDED{{.*}}libheddle_rt.so
// LINKED: BIND_NOW

// RUN: %exits 2 %heddle_cc -static unit.o 2>&1 | FileCheck %s --check-prefix=STATIC
// STATIC: heddle-cc: error: cannot link with -static
// RUN: %heddle_cc -fsanitize=thread,undefined -### unit.o 2>&1 | FileCheck %s --check-prefix=SANITIZER
// SANITIZER: heddle-cc: warning: ignoring -fsanitize=thread
// SANITIZER-NOT: clang_rt.tsan

int built_for_heddle = __HEDDLE__;

int main(void) { return built_for_heddle - 1; }
