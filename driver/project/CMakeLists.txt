heddle_library(project heddle_frontend)

file(GLOB ast_sources CONFIGURE_DEPENDS ast/*.cpp)
add_library(heddle_project_ast OBJECT ${ast_sources})
set_target_properties(heddle_project_ast PROPERTIES UNITY_BUILD ON)
target_link_libraries(heddle_project_ast PRIVATE heddle_frontend)
target_link_libraries(heddle_project PRIVATE heddle_project_ast)
