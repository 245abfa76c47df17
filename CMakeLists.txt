cmake_minimum_required(VERSION 3.22)
project(odestep VERSION 0.1.0 LANGUAGES CXX DESCRIPTION "Fast ODE integration on Eigen")

include(GNUInstallDirs)

option(ODESTEP_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(ODESTEP_BUILD_EXAMPLES "Build the examples and the command line" ${PROJECT_IS_TOP_LEVEL})
option(ODESTEP_BUILD_BENCHMARKS "Build the benchmarks" OFF)
option(ODESTEP_INSTALL "Generate install rules" ${PROJECT_IS_TOP_LEVEL})
option(ODESTEP_WARNINGS_AS_ERRORS "Fail on a warning in the project's own programs" OFF)

if(NOT TARGET Eigen3::Eigen)
  find_package(Eigen3 REQUIRED NO_MODULE)
endif()

add_library(odestep INTERFACE)
add_library(odestep::odestep ALIAS odestep)
target_compile_features(odestep INTERFACE cxx_std_20)
target_link_libraries(odestep INTERFACE Eigen3::Eigen)
target_include_directories(odestep INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

if(ODESTEP_INSTALL)
  include(cmake/install.cmake)
endif()

if(ODESTEP_BUILD_TESTS OR ODESTEP_BUILD_EXAMPLES OR ODESTEP_BUILD_BENCHMARKS)
  include(cmake/programs.cmake)
endif()
if(ODESTEP_BUILD_TESTS)
  enable_testing()
endif()
if(ODESTEP_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(ODESTEP_BUILD_TESTS)
  add_subdirectory(tests)
endif()
if(ODESTEP_BUILD_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
