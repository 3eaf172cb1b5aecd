# Each folder NAME is one GoogleTest program, NAME_tests, linked with heddle_NAME if there is such a library.
# A folder that needs more adds it to that target in a CMakeLists.txt of its own.

find_package(GTest REQUIRED CONFIG)
add_custom_target(unit_tests)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*.cpp)
list(TRANSFORM sources REPLACE "/.*" "" OUTPUT_VARIABLE folders)
list(REMOVE_DUPLICATES folders)

foreach(folder IN LISTS folders)
  set(own_sources ${sources})
  list(FILTER own_sources INCLUDE REGEX "^${folder}/")
  add_executable(${folder}_tests EXCLUDE_FROM_ALL ${own_sources})
  # Beside lib/, like bin/, so that the code under test finds the plugin and the runtime.
  set_target_properties(${folder}_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/unit)
  # Compiling the tests takes far longer than running them.
  target_compile_options(${folder}_tests PRIVATE -O0)
  # Where libc++abi is installed, LLVM's include folder has a <cxxabi.h> that would hide libstdc++'s.
  target_compile_definitions(${folder}_tests PRIVATE GTEST_HAS_CXXABI_H_=0)
  target_link_libraries(${folder}_tests PRIVATE GTest::gtest_main heddle_abi $<TARGET_NAME_IF_EXISTS:heddle_${folder}>)
  add_dependencies(unit_tests ${folder}_tests)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()
