# The functions under test, with hooks that only take notes.
file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/runtime/entry/library_*.cpp)
target_sources(library_tests PRIVATE ${sources})
set_source_files_properties(${sources} TARGET_DIRECTORY library_tests PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set_target_properties(library_tests PROPERTIES ENABLE_EXPORTS ON)
