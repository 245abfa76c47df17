# Settings of the project's own programs. None of them reaches a user of odestep::odestep.
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_package(Threads REQUIRED)

add_library(odestep_program INTERFACE)
target_link_libraries(odestep_program INTERFACE odestep::odestep Threads::Threads)
if(NOT MSVC)
  target_compile_options(odestep_program INTERFACE -Wall -Wextra -Wpedantic -Wshadow
    $<$<BOOL:${ODESTEP_WARNINGS_AS_ERRORS}>:-Werror>)
endif()

# For programs that may be compiled for AVX-512, where g++ before 12.3 warns of its own header
# (GCC bug 105593). All others keep these warnings.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 12.3)
  set(quiet_avx512 -Wno-uninitialized -Wno-maybe-uninitialized)
endif()
