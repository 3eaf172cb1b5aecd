cmake_minimum_required(VERSION 3.19)
project(Tickets LANGUAGES CXX)

add_library(tickets src/ticket_office.cpp)
target_include_directories(tickets PUBLIC include)
target_compile_features(tickets PUBLIC cxx_std_17)

add_executable(stress test/stress.cpp)
target_link_libraries(stress PRIVATE tickets)

enable_testing()
find_package(Heddle REQUIRED)

# Tests that Heddle generates from the class.
heddle_add_check(NAME check TARGET tickets HEADER ticket_office.h CLASS TicketOffice
  OPTIONS --executions 2000 --junit ${PROJECT_BINARY_DIR}/check.xml --sarif ${PROJECT_BINARY_DIR}/check.sarif)

# The project's own test, under many schedules.
heddle_add_test(NAME stress TARGET stress OPTIONS --executions 2000)

# The schedules of bugs that were fixed.
file(GLOB schedules CONFIGURE_DEPENDS test/regressions/*-*.toml)
foreach(schedule IN LISTS schedules)
  get_filename_component(name ${schedule} NAME_WE)
  heddle_add_replay(NAME ${name} SCHEDULE ${schedule} OPTIONS --executions 500)
endforeach()
