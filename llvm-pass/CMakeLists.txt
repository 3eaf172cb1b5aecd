# The Clang or opt that loads a plugin supplies LLVM's symbols, so none is linked with LLVM.
function(heddle_plugin name)
  add_library(${name} MODULE ${ARGN})
  target_link_libraries(${name} PRIVATE heddle_abi heddle_llvm_headers)
  # Optimised in every build type, because it runs in every compilation.
  target_compile_options(${name} PRIVATE -O2 -fno-exceptions -fno-rtti)
  set_target_properties(${name} PROPERTIES PREFIX "" UNITY_BUILD ON VISIBILITY_INLINES_HIDDEN ON)
  install(TARGETS ${name} DESTINATION ${HEDDLE_RESOURCE_DIR})
endfunction()

file(GLOB sources CONFIGURE_DEPENDS *.cpp models/*.cpp)
heddle_plugin(heddle_pass ${sources})
target_include_directories(heddle_pass PRIVATE .)
heddle_plugin(heddle_annotate clang/annotate.cpp)
heddle_plugin(heddle_version_check clang/version_check.cpp)
add_dependencies(heddle_pass heddle_annotate heddle_version_check)
