heddle_library(stack heddle_llvm)

# Built only on request, from the same sources with coverage and sanitizers.
get_target_property(sources heddle_stack SOURCES)
add_executable(stack_fuzzer EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/test/fuzz/stack_fuzzer.cpp ${sources})
target_include_directories(stack_fuzzer PRIVATE ${PROJECT_SOURCE_DIR}/driver)
target_compile_options(stack_fuzzer PRIVATE -O1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
target_link_options(stack_fuzzer PRIVATE -fsanitize=fuzzer,address,undefined)
target_link_libraries(stack_fuzzer PRIVATE heddle_llvm)
set_target_properties(stack_fuzzer PROPERTIES EXPORT_COMPILE_COMMANDS OFF RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/unit)
