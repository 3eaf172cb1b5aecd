# Finds one LLVM, and takes Clang, compiler-rt, FileCheck and lit from that same LLVM.

set(HEDDLE_LLVM_VERSION 19 CACHE STRING "Major version of the LLVM to use, unless LLVM_DIR names one")

# Left to itself, find_package takes the oldest of several installed versions.
find_package(LLVM REQUIRED CONFIG HINTS /usr/lib/llvm-${HEDDLE_LLVM_VERSION} /usr/lib64/llvm${HEDDLE_LLVM_VERSION})
if(LLVM_VERSION_MAJOR LESS 19)
  message(FATAL_ERROR "Heddle needs LLVM 19 or later, but found ${LLVM_PACKAGE_VERSION} in ${LLVM_DIR}. "
                      "Run utils/setup, or set LLVM_DIR.")
endif()

find_program(HEDDLE_CLANG clang PATHS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH REQUIRED)
find_library(HEDDLE_CLANG_LIBRARY clang-cpp PATHS ${LLVM_LIBRARY_DIR} NO_DEFAULT_PATH REQUIRED)
execute_process(COMMAND ${HEDDLE_CLANG} -print-resource-dir
  OUTPUT_VARIABLE HEDDLE_CLANG_RESOURCE_DIR OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)

# compiler-rt installs sanitizer_common only as a part of its tools. This one adds nothing that acts by itself.
execute_process(COMMAND ${HEDDLE_CLANG} -print-runtime-dir
  OUTPUT_VARIABLE HEDDLE_CLANG_RUNTIME_DIR OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_library(HEDDLE_SANITIZER_COMMON NAMES libclang_rt.stats.a libclang_rt.stats-x86_64.a
  PATHS ${HEDDLE_CLANG_RUNTIME_DIR} ${HEDDLE_CLANG_RESOURCE_DIR}/lib/linux NO_DEFAULT_PATH REQUIRED)

add_library(heddle_llvm_headers INTERFACE)
target_include_directories(heddle_llvm_headers SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})

add_library(heddle_llvm INTERFACE)
target_link_libraries(heddle_llvm INTERFACE heddle_llvm_headers LLVM)

add_library(heddle_clang INTERFACE)
target_link_libraries(heddle_clang INTERFACE ${HEDDLE_CLANG_LIBRARY} heddle_llvm)
