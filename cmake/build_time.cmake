# Ways to shorten the build of the project's own programs.

# For code that gains nothing from the optimiser, and takes long to go through it.
set(unoptimised $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-O0>)

# For code that instantiates many methods. It is optimised lightly, and the library no longer forces
# its inlining, which takes a third of the time. Fortified C headers would warn that the macro is gone.
set(unforced_inlining
  "$<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-U__OPTIMIZE__;-U_FORTIFY_SOURCE;$<$<NOT:$<CONFIG:Debug>>:-Og>>")

# A short example or a page's snippets, which is a test as well.
function(add_sample name source)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE odestep_program)
  if(ODESTEP_BUILD_TESTS)
    add_test(NAME ${name} COMMAND ${name})
  endif()
endfunction()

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
