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

# One file has the licences of all that is installed, under the name that Debian looks for. The
# headers hold no one else's code, but the program does.
file(READ LICENSE copyright)
if(ODESTEP_BUILD_EXAMPLES)
  string(APPEND copyright "\nThe odestep program also holds code of the libraries below.\n")
  string(REPEAT = 80 rule)
  foreach(library IN ITEMS cli11 eigen fmt nlohmann-json tinyxml2 xbyak)
    file(READ licences/${library}.txt licence)
    string(APPEND copyright "\n${rule}\n${licence}")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS licences/${library}.txt)
  endforeach()
endif()
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS LICENSE)
file(WRITE ${PROJECT_BINARY_DIR}/copyright "${copyright}")
install(FILES ${PROJECT_BINARY_DIR}/copyright TYPE DOC)
