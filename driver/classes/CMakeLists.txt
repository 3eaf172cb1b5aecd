heddle_library(classes heddle_analysis heddle_frontend heddle_report heddle_scenario)
file(GLOB lift_sources CONFIGURE_DEPENDS lift/*.cpp)
target_sources(heddle_classes PRIVATE ${lift_sources})
set_target_properties(heddle_classes PROPERTIES UNITY_BUILD ON)
