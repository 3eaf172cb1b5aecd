# The runtime is tested as the driver uses it: through a worker, here one that interprets small random programs.
function(add_interpreter name header macro)
  set(program ${CMAKE_CURRENT_BINARY_DIR}/${name})
  add_custom_command(OUTPUT ${program}
    COMMAND heddle-c++ -std=c++20 -O1 ${CMAKE_CURRENT_SOURCE_DIR}/Inputs/${name}.cpp -o ${program}
    DEPENDS Inputs/${name}.cpp Inputs/${header} heddle-c++ heddle_pass heddle_rt)
  add_custom_target(runtime_${name} DEPENDS ${program})
  add_dependencies(runtime_tests runtime_${name})
  target_compile_definitions(runtime_tests PRIVATE ${macro}="${program}")
endfunction()

add_interpreter(interpreter instructions.h HEDDLE_INTERPRETER)
add_interpreter(litmus litmus.h HEDDLE_LITMUS)

target_compile_options(runtime_tests PRIVATE -march=x86-64-v3)
target_include_directories(runtime_tests PRIVATE ${PROJECT_SOURCE_DIR}/runtime)
target_link_libraries(runtime_tests PRIVATE heddle_explore)
