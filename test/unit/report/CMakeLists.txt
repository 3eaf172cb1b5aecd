target_compile_definitions(report_tests PRIVATE INPUTS="${CMAKE_CURRENT_SOURCE_DIR}/Inputs/")
