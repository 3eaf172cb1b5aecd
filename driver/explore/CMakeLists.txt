heddle_library(explore heddle_config heddle_compiler)

file(GLOB sources CONFIGURE_DEPENDS *.cpp ../config/*.cpp ../support/*.cpp)
heddle_fuzzer(schedule_fuzzer ${sources})
set_target_properties(schedule_fuzzer PROPERTIES UNITY_BUILD OFF)
target_link_libraries(schedule_fuzzer PRIVATE heddle_abi heddle_compiler tomlplusplus::tomlplusplus)
