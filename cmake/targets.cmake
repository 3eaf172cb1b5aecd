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
