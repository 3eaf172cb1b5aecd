target_compile_definitions(explore_tests PRIVATE INPUTS="${CMAKE_CURRENT_SOURCE_DIR}/Inputs/")
