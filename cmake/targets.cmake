# heddle_library(NAME [DEPENDENCY...])
#
# Makes the sources of the current folder the static library heddle_NAME. Its headers are included by their
# path below driver/.
function(heddle_library name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_library(heddle_${name} STATIC ${sources})
  target_include_directories(heddle_${name} PUBLIC ${PROJECT_SOURCE_DIR}/driver)
  target_link_libraries(heddle_${name} PUBLIC ${ARGN})
endfunction()

# heddle_resource(FOLDER NAME)
#
# Makes a folder of the source tree available as lib/heddle/NAME, in the build tree and when installed.
function(heddle_resource folder name)
  cmake_path(ABSOLUTE_PATH folder)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${HEDDLE_RESOURCE_DIR})
  file(CREATE_LINK ${folder} ${PROJECT_BINARY_DIR}/${HEDDLE_RESOURCE_DIR}/${name} SYMBOLIC)
  install(DIRECTORY ${folder}/ DESTINATION ${HEDDLE_RESOURCE_DIR}/${name} PATTERN __pycache__ EXCLUDE)
endfunction()

# heddle_fuzzer(NAME SOURCE...)
#
# Builds test/fuzz/NAME.cpp and the sources with coverage and sanitizers, only on request, as unit/NAME.
function(heddle_fuzzer name)
  add_executable(${name} EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/test/fuzz/${name}.cpp ${ARGN})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/driver)
  target_compile_options(${name} PRIVATE -O1 -g1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer,address,undefined)
  target_link_libraries(${name} PRIVATE heddle_llvm)
  set_target_properties(${name} PROPERTIES
    EXPORT_COMPILE_COMMANDS OFF RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/unit)
endfunction()
