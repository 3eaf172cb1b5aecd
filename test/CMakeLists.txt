configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
add_subdirectory(unit)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_program(HEDDLE_LIT NAMES lit.py lit llvm-lit
  HINTS ${LLVM_INSTALL_PREFIX}/build/utils/lit ${LLVM_TOOLS_BINARY_DIR} REQUIRED)
# `build/lit -sv test/FOLDER` runs some of the tests.
file(CONFIGURE OUTPUT lit.sh @ONLY CONTENT [[#!/bin/sh
exec "@Python3_EXECUTABLE@" "@HEDDLE_LIT@" --param site="@CMAKE_CURRENT_BINARY_DIR@/lit.site.cfg.py" "$@"
]])
file(COPY_FILE ${CMAKE_CURRENT_BINARY_DIR}/lit.sh ${PROJECT_BINARY_DIR}/lit ONLY_IF_DIFFERENT)
file(CHMOD ${PROJECT_BINARY_DIR}/lit PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE)
