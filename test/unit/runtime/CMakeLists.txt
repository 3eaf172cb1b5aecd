# The runtime is tested as the driver uses it: through a worker, here one that interprets small random programs.
set(interpreter ${CMAKE_CURRENT_BINARY_DIR}/interpreter)
add_custom_command(OUTPUT ${interpreter}
  COMMAND heddle-c++ -std=c++20 -O1 ${CMAKE_CURRENT_SOURCE_DIR}/Inputs/interpreter.cpp -o ${interpreter}
  DEPENDS Inputs/interpreter.cpp Inputs/instructions.h heddle-c++ heddle_pass heddle_rt)
add_custom_target(runtime_interpreter DEPENDS ${interpreter})
add_dependencies(runtime_tests runtime_interpreter)

target_compile_definitions(runtime_tests PRIVATE HEDDLE_INTERPRETER="${interpreter}")
target_compile_options(runtime_tests PRIVATE -march=x86-64-v3)
target_include_directories(runtime_tests PRIVATE ${PROJECT_SOURCE_DIR}/runtime)
target_link_libraries(runtime_tests PRIVATE heddle_explore)
