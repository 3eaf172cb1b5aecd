# The installed tree and the Debian package. The build tree gets the same files, so it can be used in place.

include(CMakePackageConfigHelpers)
set(package_dir ${PROJECT_BINARY_DIR}/lib/cmake/Heddle)
configure_file(cmake/package/HeddleConfig.cmake.in ${package_dir}/HeddleConfig.cmake @ONLY)
configure_file(cmake/package/HeddleFunctions.cmake ${package_dir}/HeddleFunctions.cmake COPYONLY)
configure_file(cmake/package/HeddleCopies.cmake ${package_dir}/HeddleCopies.cmake COPYONLY)
configure_file(cmake/package/HeddleDiscover.cmake ${package_dir}/HeddleDiscover.cmake COPYONLY)
write_basic_package_version_file(${package_dir}/HeddleConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
heddle_resource(cmake/package/lit lit)

# The flags and the options are written down once, in the driver, so these files are made by running it.
set(pkg_config_file ${PROJECT_BINARY_DIR}/lib/pkgconfig/heddle.pc)
add_custom_command(OUTPUT ${pkg_config_file}
  COMMAND ${CMAKE_COMMAND} -DHEDDLE=$<TARGET_FILE:heddle> -DPREFIX=${PROJECT_BINARY_DIR} -DVERSION=${PROJECT_VERSION}
          -DLLVM_MAJOR=${LLVM_VERSION_MAJOR} -P ${CMAKE_CURRENT_LIST_DIR}/generate.cmake
  DEPENDS heddle ${CMAKE_CURRENT_LIST_DIR}/generate.cmake
  COMMENT "Generating heddle.pc and the shell completions" VERBATIM)
add_custom_target(generated_files ALL DEPENDS ${pkg_config_file})

set_target_properties(heddle heddle_rt PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS heddle heddle-cc heddle-c++ DESTINATION bin)
install(TARGETS heddle_rt DESTINATION ${HEDDLE_RESOURCE_DIR})
install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/cmake ${PROJECT_BINARY_DIR}/lib/pkgconfig DESTINATION lib)
install(DIRECTORY ${PROJECT_BINARY_DIR}/share/ DESTINATION share)
# Also for builds without Heddle, in which its functions do nothing.
install(FILES runtime/include/heddle/heddle.h DESTINATION include/heddle)
install(DIRECTORY docs DESTINATION share/doc/heddle)
install(FILES README.md CHANGELOG.md DESTINATION share/doc/heddle)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME heddle)
set(CPACK_PACKAGE_CONTACT "The Heddle project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "Heddle generates tests for a class, or takes an existing threaded program,
and searches its interleavings under a scheduler of its own.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
string(REPLACE @ ${LLVM_VERSION_MAJOR} CPACK_DEBIAN_PACKAGE_DEPENDS
  "clang-@, clang-tools-@, libclang-rt-@-dev, lld-@, llvm-@")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS git)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS gdb)
include(CPack)
