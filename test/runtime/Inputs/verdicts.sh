#!/bin/bash
# Sourced by the runtime's tests, with the program under test as its argument. Flags may follow a case's name.
# A wrong verdict ends the test, also from inside a loop.

program=$1

search() {
  local name=$1
  shift
  heddle run "$program" --jobs 1 --executions "${EXECUTIONS:-2000}" --json report.json "$@" -- "$name"
}

# finds KIND CASE: the search finds one of this kind, whose schedule replays on fibers and on kernel threads.
finds() {
  local kind=$1 status=0
  shift
  rm -rf heddle-out
  search "$@" || status=$?
  [ "$status" = 1 ] || exit 1
  local schedules=(heddle-out/"$kind"-*.toml)
  heddle replay --strict "${schedules[0]}" >/dev/null || status=$((status * 10 + $?))
  HEDDLE_CONTEXT=threads heddle replay --strict "${schedules[0]}" >/dev/null || status=$((status * 10 + $?))
  [ "$status" = 111 ] || exit 1
}

quiet() { search "$@" || exit 1; }

# The text of a search that finds something.
explains() { search "$@" || [ $? = 1 ]; }

refuses() {
  local status=0
  search "$@" 2>&1 || status=$?
  [ "$status" = 2 ] || exit 1
}
