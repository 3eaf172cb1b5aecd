# Read by CTest, for heddle_discover_tests: adds a test for each that a program lists.

# The rest are the arguments of `heddle run` that follow its program.
function(heddle_add_listed_tests prefix heddle program source_dir out)
  execute_process(COMMAND "${heddle}" run --list-tests "${program}" ${ARGN}
    WORKING_DIRECTORY "${source_dir}" OUTPUT_VARIABLE names RESULT_VARIABLE status ERROR_QUIET)
  if(NOT status EQUAL 0)
    # This test fails, and says why.
    add_test("${prefix}list" "${heddle}" run --list-tests "${program}" ${ARGN})
    set_tests_properties("${prefix}list" PROPERTIES LABELS heddle WORKING_DIRECTORY "${source_dir}")
    return()
  endif()
  # Not as a list, since a name may hold semicolons and brackets.
  while(names MATCHES "^([^\n]+)\n(.*)$")
    set(name "${CMAKE_MATCH_1}")
    set(names "${CMAKE_MATCH_2}")
    add_test("${prefix}${name}" "${heddle}" run --out "${out}" "--test=${name}" "${program}" ${ARGN})
    set_tests_properties("${prefix}${name}" PROPERTIES LABELS heddle WORKING_DIRECTORY "${source_dir}"
      SKIP_REGULAR_EXPRESSION "heddle: error: no test of .* starts a thread")
  endwhile()
endfunction()
