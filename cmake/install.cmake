# The headers, and the package that find_package(odestep) reads.
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/odestep)
# A program that works with one release works with every later one.
write_basic_package_version_file(odestep-config-version.cmake
  COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)

install(DIRECTORY include/odestep TYPE INCLUDE)
install(TARGETS odestep EXPORT odestep-targets)
install(EXPORT odestep-targets NAMESPACE odestep:: DESTINATION ${package_dir})
install(FILES cmake/odestep-config.cmake ${PROJECT_BINARY_DIR}/odestep-config-version.cmake
  DESTINATION ${package_dir})
install(FILES LICENSE TYPE DOC RENAME copyright)  # where Debian looks for it
