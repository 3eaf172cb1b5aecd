heddle_library(stack heddle_llvm)

get_target_property(sources heddle_stack SOURCES)
heddle_fuzzer(stack_fuzzer ${sources})
