find_library(HEDDLE_Z3_LIBRARY z3 REQUIRED)
heddle_library(analysis heddle_explore heddle_llvm ${HEDDLE_Z3_LIBRARY})
