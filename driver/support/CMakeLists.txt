heddle_library(support heddle_abi heddle_llvm Threads::Threads)
