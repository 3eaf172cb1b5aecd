add_subdirectory(stack)
