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

# CMake takes `heddle-` for a toolchain prefix, and then looks for these tools only under such names.
foreach(tool llvm-ar llvm-ranlib clang-scan-deps)
  file(MAKE_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
  file(CREATE_LINK ${LLVM_TOOLS_BINARY_DIR}/${tool} ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/heddle-${tool} SYMBOLIC)
  install(FILES ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/heddle-${tool} DESTINATION bin)
endforeach()
