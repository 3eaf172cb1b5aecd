file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(heddle_pass MODULE ${sources})
# The Clang or opt that loads the plugin supplies LLVM's symbols.
target_link_libraries(heddle_pass PRIVATE heddle_abi heddle_llvm_headers)
# It runs in every compilation, those of the tests too.
target_compile_options(heddle_pass PRIVATE -O2 -fno-exceptions -fno-rtti)
set_target_properties(heddle_pass PROPERTIES PREFIX "" UNITY_BUILD ON VISIBILITY_INLINES_HIDDEN ON)
