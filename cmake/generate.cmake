# Writes the files below PREFIX that come from running the driver, HEDDLE.

function(heddle_output variable)
  execute_process(COMMAND ${HEDDLE} ${ARGN} OUTPUT_VARIABLE output OUTPUT_STRIP_TRAILING_WHITESPACE
    COMMAND_ERROR_IS_FATAL ANY)
  set(${variable} "${output}" PARENT_SCOPE)
endfunction()

function(relocatable_flags variable kind)
  heddle_output(quoted flags ${kind})
  separate_arguments(flags UNIX_COMMAND "${quoted}")
  file(REAL_PATH ${PREFIX} real_prefix)
  string(REPLACE "${real_prefix}" "\${prefix}" flags "${flags}")
  # pkgconf does not escape the spaces in a path that stands alone or follows -isystem.
  list(TRANSFORM flags REPLACE "^-isystem" "-I")
  list(TRANSFORM flags REPLACE "^(.*)/lib([a-z_]+)\\.so$" "-L\\1 -l\\2")
  list(JOIN flags " " flags)
  set(${variable} "${flags}" PARENT_SCOPE)
endfunction()

heddle_output(bash completion bash)
heddle_output(zsh completion zsh)
heddle_output(fish completion fish)
file(WRITE ${PREFIX}/share/bash-completion/completions/heddle "${bash}\n")
file(WRITE ${PREFIX}/share/zsh/vendor-completions/_heddle "${zsh}\n")
file(WRITE ${PREFIX}/share/fish/vendor_completions.d/heddle.fish "${fish}\n")

relocatable_flags(compile_flags --compile)
relocatable_flags(link_flags --link)
file(WRITE ${PREFIX}/lib/pkgconfig/heddle.pc "prefix=\${pcfiledir}/../..
lit_config=\${prefix}/lib/heddle/lit/heddle.cfg.py

Name: Heddle
Description: Builds a program for `heddle run`, with Clang ${LLVM_MAJOR}
Version: ${VERSION}
Cflags: ${compile_flags}
Libs: ${link_flags}
")
