# Ways to shorten the build of the project's own programs.

# For code that gains nothing from the optimiser, and takes long to go through it.
set(unoptimised $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-O0>)

# For code that instantiates many methods. It is optimised lightly, and the library no longer forces
# its inlining, which takes a third of the time. Fortified C headers would warn that the macro is gone.
set(unforced_inlining
  "$<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-U__OPTIMIZE__;-U_FORTIFY_SOURCE;$<$<NOT:$<CONFIG:Debug>>:-Og>>")

# Reading Eigen is most of the work in a small program, so it is precompiled. Our own headers are
# not, so that a change to them leaves it valid. A program takes it with
#   target_precompile_headers(PROGRAM REUSE_FROM NAME)
# and must have the same compile options: add_precompiled_eigen(NAME OPTIONS...).
set(common_headers <Eigen/Core> <algorithm> <chrono> <functional> <iostream> <memory> <numbers>
  <optional> <random> <span> <string> <thread> <tuple> <vector>)
function(add_precompiled_eigen name)
  set(source ${PROJECT_BINARY_DIR}/empty.cpp)
  file(CONFIGURE OUTPUT ${source} CONTENT "")
  add_library(${name} OBJECT EXCLUDE_FROM_ALL ${source})
  target_link_libraries(${name} PRIVATE odestep_program)
  target_compile_options(${name} PRIVATE ${ARGN})
  target_precompile_headers(${name} PRIVATE ${common_headers})
endfunction()

add_precompiled_eigen(odestep_eigen)
add_precompiled_eigen(odestep_eigen_unoptimised ${unoptimised})

# A program that links odestep_shared does not compile the library's shared code itself. The linker
# takes the first copy of each of Eigen's kernels, and objects named as sources come first, so the
# optimised one wins.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/shared.cpp CONTENT "#define ODESTEP_INSTANTIATE_TEMPLATES
#include <odestep/stability.hpp>\n#include <odestep/structures.hpp>\n")
add_library(odestep_shared_code OBJECT EXCLUDE_FROM_ALL ${PROJECT_BINARY_DIR}/shared.cpp)
target_link_libraries(odestep_shared_code PRIVATE odestep_program)
target_compile_options(odestep_shared_code PRIVATE
  $<$<NOT:$<OR:$<CONFIG:Debug>,$<CXX_COMPILER_ID:MSVC>>>:-O1>)
# At this level alone, g++ warns falsely of Eigen 5's dot product.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND Eigen3_VERSION VERSION_GREATER_EQUAL 5)
  target_compile_options(odestep_shared_code PRIVATE -Wno-maybe-uninitialized)
endif()
add_library(odestep_shared INTERFACE)
target_compile_definitions(odestep_shared INTERFACE ODESTEP_EXTERN_TEMPLATES)
target_sources(odestep_shared INTERFACE
  $<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:$<TARGET_OBJECTS:odestep_shared_code>>)
