target_compile_definitions(config_tests PRIVATE INPUTS="${CMAKE_CURRENT_SOURCE_DIR}/Inputs/")
target_compile_definitions(config_tests PRIVATE MANUAL="${PROJECT_SOURCE_DIR}/docs/")
