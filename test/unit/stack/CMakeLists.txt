target_compile_definitions(stack_tests PRIVATE HEDDLE_STACK_INPUTS="${CMAKE_CURRENT_SOURCE_DIR}/Inputs")
target_link_libraries(stack_tests PRIVATE heddle_support)
