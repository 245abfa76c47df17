include(support/sanitizers.cmake)

add_library(odestep_test_main INTERFACE)
target_link_libraries(odestep_test_main INTERFACE odestep_program)
if(CMAKE_CROSSCOMPILING)
  include(support/borrowed_headers.cmake)
  target_link_libraries(odestep_test_main INTERFACE odestep_catch_main)
else()
  find_package(Catch2 REQUIRED)
  find_package(nlohmann_json REQUIRED)
  target_link_libraries(odestep_test_main
    INTERFACE Catch2::Catch2WithMain nlohmann_json::nlohmann_json)
endif()
target_include_directories(odestep_test_main INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(odestep_test_main
  INTERFACE ODESTEP_REFERENCE_DIR="${CMAKE_CURRENT_SOURCE_DIR}/reference")
# No try block around each assertion: a stray exception fails its whole test case.
target_compile_definitions(odestep_test_main INTERFACE CATCH_CONFIG_FAST_COMPILE)

function(add_test_program name)
  add_executable(${name}_test ${ARGN})
  target_link_libraries(${name}_test PRIVATE odestep_test_main)
  add_test(NAME ${name} COMMAND ${name}_test)
endfunction()

include(CheckCXXCompilerFlag)
check_cxx_compiler_flag(-march=native ODESTEP_HAS_MARCH_NATIVE)
if(ODESTEP_HAS_MARCH_NATIVE)
  set(march_native -march=native)
endif()

# What every stepper must do. Unity builds read Eigen and Catch2 once for many small files.
add_library(odestep_test_steppers STATIC EXCLUDE_FROM_ALL
  support/steppers.cpp support/fixed_steppers.cpp support/adaptive_steppers.cpp
  support/implicit_steppers.cpp)
target_link_libraries(odestep_test_steppers PUBLIC odestep_test_main odestep_shared)
if(is_sanitized)
  target_compile_definitions(odestep_test_steppers PRIVATE ODESTEP_TEST_SANITIZED)
else()
  target_sources(odestep_test_steppers PRIVATE support/compiling_steppers.cpp)
endif()
add_executable(contract_test
  methods/multistep_test.cpp
  methods/theory_test.cpp
  solve/event_pitfalls_test.cpp
  solve/failure_pitfalls_test.cpp
  solve/feature_pitfalls_test.cpp
  solve/fixed_step_pitfalls_test.cpp
  solve/integrator_test.cpp
  solve/large_systems_test.cpp
  solve/published_problems_test.cpp
  solve/scale_pitfalls_test.cpp
  solve/span_pitfalls_test.cpp
  solve/stiff_test.cpp
  systems/reference_test.cpp)
target_link_libraries(contract_test PRIVATE odestep_test_steppers)
add_test(NAME accuracy COMMAND contract_test "-#"
  "[#theory_test],[#reference_test],[#published_problems_test]")
add_test(NAME contract COMMAND contract_test "-#"
  "~[#theory_test]~[#reference_test]~[#published_problems_test]${not_long}")
# Those programs that do not take these options test the library with its inlining.
foreach(program IN ITEMS odestep_test_steppers contract_test)
  target_compile_options(${program} PRIVATE ${unforced_inlining})
endforeach()

add_test_program(implicit methods/newmark_test.cpp solve/dae_test.cpp)
target_link_libraries(implicit_test PRIVATE odestep_test_steppers)
add_test_program(jacobian algebra/solvers_test.cpp core/dual_test.cpp model/jacobian_test.cpp)

add_test_program(library
  algebra/ldlt_test.cpp
  model/forms_test.cpp
  model/impact_test.cpp
  solve/containers_test.cpp
  solve/error_estimate_test.cpp
  solve/observers_test.cpp
  solve/unchecked_pitfalls_test.cpp
  systems/models_test.cpp)
target_compile_options(jacobian_test PRIVATE ${unforced_inlining})
set_target_properties(odestep_test_steppers contract_test implicit_test jacobian_test library_test
  PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

add_subdirectory(chaos)
add_subdirectory(combinations)
add_subdirectory(compile)
add_subdirectory(docs)
add_subdirectory(ensemble)
add_subdirectory(headers)
add_subdirectory(mechanics)
add_subdirectory(native)
add_subdirectory(sensitivity)
add_subdirectory(separable)
add_subdirectory(stability)

add_test_program(trebuchet systems/trebuchet_test.cpp)
target_compile_options(trebuchet_test PRIVATE $<$<CONFIG:Release>:-O1>)  # for a shorter build
add_test_program(allocation solve/allocation_test.cpp)
add_test_program(bounds solve/bounds_test.cpp)
target_compile_definitions(bounds_test PRIVATE NDEBUG)

file(CONFIGURE OUTPUT shared_steppers.cpp CONTENT "#define ODESTEP_INSTANTIATE_TEMPLATES
#include <odestep/odestep.hpp>
ODESTEP_SHARE_FIRST_ORDER(odestep::Vec<double, 1>);
ODESTEP_SHARE_MECHANICAL(odestep::Vec<double, 2>);\n")
add_test_program(shared_code solve/shared_code_test.cpp
  ${CMAKE_CURRENT_BINARY_DIR}/shared_steppers.cpp)
target_compile_definitions(shared_code_test PRIVATE ODESTEP_EXTERN_TEMPLATES)

# These run for less time than the optimiser would take.
foreach(program IN ITEMS allocation_test bounds_test implicit_test library_test shared_code_test)
  target_compile_options(${program} PRIVATE ${unoptimised})
endforeach()

include(CheckIncludeFileCXX)
check_include_file_cxx(boost/version.hpp ODESTEP_HAS_BOOST)
if(ODESTEP_HAS_BOOST)
  add_test_program(multiprecision solve/multiprecision_test.cpp)
  target_compile_options(multiprecision_test PRIVATE ${unoptimised})
  check_include_file_cxx(quadmath.h ODESTEP_HAS_QUADMATH)
  if(ODESTEP_HAS_QUADMATH AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    set_target_properties(multiprecision_test PROPERTIES CXX_EXTENSIONS ON)
    # As an option, so that it gets no header that was precompiled without the extensions.
    target_compile_options(multiprecision_test PRIVATE -DODESTEP_TEST_FLOAT128)
    target_link_libraries(multiprecision_test PRIVATE quadmath)
  endif()
endif()

find_path(ODESTEP_SUITESPARSE_DIR umfpack.h PATH_SUFFIXES suitesparse)
if(ODESTEP_SUITESPARSE_DIR AND NOT CMAKE_CROSSCOMPILING)
  target_sources(contract_test PRIVATE solve/sparse_solver_test.cpp)
  target_include_directories(contract_test SYSTEM PRIVATE ${ODESTEP_SUITESPARSE_DIR})
  target_link_libraries(contract_test PRIVATE umfpack klu cholmod)
endif()

sanitize(address contract_test contract ALSO_PLAIN)
sanitize(address implicit_test implicit JOINING of_methods)
sanitize(address jacobian_test jacobian JOINING of_methods)
sanitize(address library_test library JOINING of_models)

add_test_program(simd core/simd_test.cpp)
add_test_program(simd_plain_arrays core/simd_test.cpp)
target_compile_definitions(simd_plain_arrays_test PRIVATE ODESTEP_VECTOR_EXTENSION=0)
if(ODESTEP_HAS_MARCH_NATIVE)
  add_test_program(simd_native core/simd_test.cpp)
  target_compile_options(simd_native_test PRIVATE -march=native -ffp-contract=fast ${quiet_avx512})
endif()

include(docs/snippets.cmake)
if(NOT CMAKE_CROSSCOMPILING)
  file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
endif()
foreach(page IN LISTS pages)
  cmake_path(GET page STEM name)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/snippets/${name}.cpp)
  write_snippets(${page} ${source})
  if(EXISTS ${source})
    set(libraries "")
    if(name STREQUAL mechanisms)
      find_package(tinyxml2 REQUIRED)
      set(libraries tinyxml2::tinyxml2)
    endif()
    add_sample(snippets_${name} ${source} LIBRARIES ${libraries})
  endif()
endforeach()

if(NOT CMAKE_CROSSCOMPILING)
  add_test(NAME compile_errors COMMAND ${CMAKE_COMMAND}
    -DCOMPILER=${CMAKE_CXX_COMPILER}
    "-DINCLUDES=$<TARGET_PROPERTY:odestep,INTERFACE_INCLUDE_DIRECTORIES>"
    -DSOURCE=${CMAKE_CURRENT_SOURCE_DIR}/usage/mistakes.cpp
    -DFOLDER=${CMAKE_CURRENT_BINARY_DIR}/mistakes
    -P ${CMAKE_CURRENT_SOURCE_DIR}/usage/check_mistakes.cmake)
  add_test(NAME packaging COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/packaging/check
    ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/benchmarks/compile_time/first.cpp
    ${CMAKE_CXX_COMPILER} "${Eigen3_DIR}")
  set_tests_properties(compile_errors packaging PROPERTIES COST 10)
  set_tests_properties(snippets_README PROPERTIES
    PASS_REGULAR_EXPRESSION "At 10 s the top angle is -0.629596 rad")
endif()
if(ODESTEP_INSTALL AND ODESTEP_BUILD_EXAMPLES AND ODESTEP_DPKG_SHLIBDEPS)
  add_test(NAME packaged_program COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/packaging/check_program
    ${PROJECT_BINARY_DIR} ${PROJECT_VERSION})
endif()

set_tests_properties(accuracy contract PROPERTIES FAIL_REGULAR_EXPRESSION "No test")
# The slowest start first, so that none is left to run alone at the end.
set_tests_properties(contract trebuchet PROPERTIES COST 10)

add_subdirectory(analysis)
add_subdirectory(mechanisms)
if(ODESTEP_BUILD_EXAMPLES)
  add_subdirectory(cli)
endif()

# The optimised programs keep their own copies, which are part of what they test.
foreach(name IN ITEMS chaos combinations ensemble_adaptive jacobian lanes library mechanics
    sensitivity stability)
  target_link_libraries(${name}_test PRIVATE odestep_shared)
endforeach()

include(support/precompile.cmake)
precompile_for_tests(${CMAKE_CURRENT_SOURCE_DIR})
