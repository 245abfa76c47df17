# A user's project. WAY says how it gets odestep, and ODESTEP from where.
cmake_minimum_required(VERSION 3.22)
project(outsider LANGUAGES CXX)

if(WAY STREQUAL find_package)
  find_package(odestep 1.0 REQUIRED PATHS ${ODESTEP} NO_DEFAULT_PATH)
elseif(WAY STREQUAL add_subdirectory)
  add_subdirectory(${ODESTEP} odestep)
else()
  include(FetchContent)
  FetchContent_Declare(odestep GIT_REPOSITORY file://${ODESTEP} GIT_TAG main)
  FetchContent_MakeAvailable(odestep)
endif()

foreach(property COMPILE_OPTIONS COMPILE_DEFINITIONS LINK_OPTIONS)
  get_target_property(forced odestep::odestep INTERFACE_${property})
  if(forced OR CMAKE_BUILD_TYPE OR CMAKE_CXX_FLAGS OR TARGET odestep_program)
    message(FATAL_ERROR "odestep forces settings or programs on its user: ${forced}")
  endif()
endforeach()

add_executable(first ${EXAMPLE})
target_link_libraries(first PRIVATE odestep::odestep)
