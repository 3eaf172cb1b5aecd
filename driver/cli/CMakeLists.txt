file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(heddle ${sources})
target_link_libraries(heddle PRIVATE CLI11::CLI11)
