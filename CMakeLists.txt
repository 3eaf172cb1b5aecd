cmake_minimum_required(VERSION 3.25)
project(Heddle VERSION 0.1.0 LANGUAGES C CXX ASM
  DESCRIPTION "Finds, reproduces and explains concurrency bugs in C and C++")

option(HEDDLE_WERROR "Treat compiler warnings as errors" OFF)
option(HEDDLE_BUILD_TESTS "Configure the lit and unit tests" ON)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
add_compile_options(-Wall -Wextra $<$<BOOL:${HEDDLE_WERROR}>:-Werror>)

# The build tree has the layout of an installation, so the programs find their parts the same way in both.
set(HEDDLE_RESOURCE_DIR lib/heddle)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${HEDDLE_RESOURCE_DIR})

include(cmake/llvm.cmake)
include(cmake/targets.cmake)

add_library(heddle_abi INTERFACE)
target_include_directories(heddle_abi INTERFACE runtime/include)
heddle_resource(runtime/include include)

add_subdirectory(llvm-pass)
add_subdirectory(runtime)
add_subdirectory(driver)
if(HEDDLE_BUILD_TESTS)
  add_subdirectory(test)
endif()
include(cmake/install.cmake)
