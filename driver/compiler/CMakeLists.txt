heddle_library(compiler)
target_compile_definitions(heddle_compiler PRIVATE
  HEDDLE_VERSION="${PROJECT_VERSION}"
  HEDDLE_LLVM_MAJOR=${LLVM_VERSION_MAJOR}
  HEDDLE_RESOURCE_DIR="${HEDDLE_RESOURCE_DIR}"
  HEDDLE_CLANG="${HEDDLE_CLANG}"
  HEDDLE_CLANG_RESOURCE_DIR="${HEDDLE_CLANG_RESOURCE_DIR}")
heddle_resource(shim shim)

foreach(language cc c++)
  add_executable(heddle-${language} wrapper/main.cpp)
  target_compile_definitions(heddle-${language} PRIVATE HEDDLE_WRAPS_CXX=$<STREQUAL:${language},c++>)
  target_link_libraries(heddle-${language} PRIVATE heddle_compiler)
  add_dependencies(heddle-${language} heddle_pass heddle_rt)
endforeach()
