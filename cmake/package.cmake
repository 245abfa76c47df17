# What `cpack` builds: an archive and a Debian package of all that is installed. Both hold the
# odestep program if the examples are on, and suit any machine if they are off.
set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_VENDOR "The odestep authors")
set(CPACK_PACKAGE_CONTACT "The odestep authors" CACHE STRING "The Debian package's maintainer")
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_PACKAGE_DESCRIPTION
  "A header-only C++20 library that integrates ordinary differential equations,
with mechanics at its centre, and its package for CMake's find_package.")
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/make_readable.cmake)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libeigen3-dev (>= 3.4)")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libxbyak-dev)  # without it, compiled models are interpreted
set(CPACK_DEBIAN_PACKAGE_SUGGESTS libtinyxml2-dev)  # for urdf.hpp alone

if(ODESTEP_BUILD_EXAMPLES)
  string(APPEND CPACK_PACKAGE_DESCRIPTION "\nThe odestep program runs typed equations and ready models.")
  set(CPACK_SYSTEM_NAME ${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  # Only Debian's own tools can name the packages that the program needs.
  find_program(ODESTEP_DPKG_SHLIBDEPS dpkg-shlibdeps)
  if(NOT ODESTEP_DPKG_SHLIBDEPS)
    list(REMOVE_ITEM CPACK_GENERATOR DEB)
  endif()
else()
  set(CPACK_SYSTEM_NAME headers)
  set(CPACK_DEBIAN_PACKAGE_ARCHITECTURE all)
endif()

include(CPack)
