heddle_library(frontend heddle_scenario heddle_compiler heddle_clang Threads::Threads)

# Each file of ast/ needs Clang's largest headers, which take longer to parse than all of them together.
file(GLOB ast_sources CONFIGURE_DEPENDS ast/*.cpp)
add_library(heddle_frontend_ast OBJECT ${ast_sources})
set_target_properties(heddle_frontend_ast PROPERTIES UNITY_BUILD ON)
target_link_libraries(heddle_frontend_ast PRIVATE heddle_scenario heddle_compiler heddle_clang)
target_link_libraries(heddle_frontend PRIVATE heddle_frontend_ast)

# Linked into every harness. It is on the path of every call, so it is optimised in any build.
add_library(heddle_harness STATIC harness_support/call.cpp harness_support/text.cpp)
target_link_libraries(heddle_harness PRIVATE heddle_abi)
target_compile_options(heddle_harness PRIVATE -O2 -g0 -fno-exceptions -fno-sanitize=all)
set_target_properties(heddle_harness PROPERTIES
  POSITION_INDEPENDENT_CODE ON
  ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
install(TARGETS heddle_harness ARCHIVE DESTINATION ${HEDDLE_RESOURCE_DIR})
add_dependencies(heddle_frontend heddle_harness)
