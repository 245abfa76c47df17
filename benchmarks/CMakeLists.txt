# odestep_bench measures ratios against other libraries; scripts/bench builds and runs it.
#   harness/   timing, the tolerance ladder, the table      problems/  the work, apart from any solver
#   ours/      our side, one problem to a file              peers/     the other libraries' side
#   rows/      one measurement to a file, with its targets
#   programs/  what runs in a process of its own
# A row is a file in rows/ and a line below. A problem joins problems/non_stiff.cpp and
# peers/non_stiff.hpp, or their stiff twins, and gets a file in ours/. A peer is a file in peers/ and
# an entry in peers/find_peers.cmake.
find_package(benchmark REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(tinyxml2 REQUIRED)
option(ODESTEP_BENCH_PLAIN "Build the benchmarks with -O2 alone, and judge only S15" OFF)
if(ODESTEP_BENCH_PLAIN)
  set(timing_flags -O2)
  set(CMAKE_CXX_FLAGS "")
  set(CMAKE_CXX_FLAGS_RELEASE "")
else()
  set(timing_flags -O3 -march=native -ffp-contract=fast -fno-math-errno -DNDEBUG)
endif()
include(peers/find_peers.cmake)
include(parts.cmake)
if(NOT TARGET odestep_plot)
  add_subdirectory(${PROJECT_SOURCE_DIR}/examples/plot plot)
endif()

add_library(bench_settings INTERFACE)
target_compile_options(bench_settings INTERFACE ${timing_flags} ${quiet_avx512})
target_include_directories(bench_settings INTERFACE . ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_link_libraries(bench_settings INTERFACE odestep_program fmt::fmt tinyxml2::tinyxml2)
if(ODESTEP_LINT AND TARGET peer::odeint)
  # The lint unit joins all the files, and this header must come before any of them includes uBLAS.
  target_compile_options(bench_settings INTERFACE
    -include${CMAKE_CURRENT_SOURCE_DIR}/peers/ublas_storage.hpp)
endif()

add_subdirectory(programs)

add_executable(odestep_pendulum_scaling pendulum_scaling.cpp)
target_link_libraries(odestep_pendulum_scaling PRIVATE bench_settings benchmark::benchmark)

add_executable(odestep_bench main.cpp harness/ladder.cpp harness/machine.cpp harness/problem.cpp
  harness/report.cpp harness/timing.cpp harness/work_precision.cpp harness/work_precision_plot.cpp
  harness/workload.cpp)
target_link_libraries(odestep_bench PRIVATE bench_settings odestep_plot CLI11::CLI11)
# Nothing in it is timed, and optimising the flag parser is slow.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)

set(non_stiff_problems pendulum duffing arenstorf pleiades)
set(non_stiff_sources rows/non_stiff.cpp problems/non_stiff.cpp problems/extrapolation.cpp)
set(non_stiff_rivals
  peers/odeint_non_stiff.cpp peers/gsl_solvers.cpp peers/sundials_non_stiff.cpp)
foreach(problem IN LISTS non_stiff_problems)
  add_part(S1 ${problem}
    SOURCES ${non_stiff_sources} ours/${problem}.cpp RIVALS ${non_stiff_rivals})
endforeach()
add_part(S1 rk4 NEEDS odeint
  SOURCES rows/fixed_step.cpp ours/fixed_step.cpp peers/odeint_fixed_step.cpp)
add_part(S2 accelerations
  SOURCES rows/accelerations.cpp ours/accelerations.cpp peers/eigen_accelerations.cpp)
add_part(S2 crout
  SOURCES rows/factorisation.cpp ours/factorisation.cpp peers/eigen_factorisation.cpp)
add_part(S3 ensemble NEEDS odeint
  SOURCES rows/ensemble.cpp ours/ensemble.cpp peers/odeint_ensemble.cpp)
add_part(S3 threads SOURCES rows/threads.cpp ours/ensemble.cpp)
add_part(S4 siege
  SOURCES rows/siege.cpp problems/siege.cpp problems/extrapolation.cpp ours/siege.cpp
  RIVALS peers/sundials_siege.cpp)
add_part(S4 idle SOURCES rows/idle_event.cpp)
set(stiff_sources problems/stiff.cpp problems/stiff_extrapolation.cpp)
set(stiff_rivals peers/odeint_stiff.cpp peers/gsl_solvers.cpp peers/sundials_stiff.cpp)
foreach(problem robertson hires vanderpol)
  add_part(S5 ${problem}
    SOURCES rows/stiff.cpp ${stiff_sources} ours/${problem}.cpp RIVALS ${stiff_rivals})
endforeach()
set(chain_sources problems/stiff_chain.cpp problems/stiff_extrapolation.cpp ours/stiff_chain.cpp)
add_part(S6 chain
  SOURCES rows/stiff_chain.cpp ${chain_sources} RIVALS peers/sundials_stiff_chain.cpp)
add_part(S6 newmark
  SOURCES rows/newmark.cpp problems/newmark.cpp ours/newmark.cpp peers/eigen_newmark.cpp)
if(CMAKE_SYSTEM_NAME STREQUAL Linux)  # for its account of peak memory
  add_part(S6 growth SOURCES rows/stiff_chain_growth.cpp harness/memory.cpp ${chain_sources})
endif()
add_part(S6 lattice SOURCES rows/lattice_modes_growth.cpp)
foreach(problem IN LISTS non_stiff_problems)
  add_part(S7 best-${problem}
    SOURCES ${non_stiff_sources} ours/${problem}.cpp ours/${problem}_mechanical.cpp
      ours/${problem}_compiled.cpp
    RIVALS ${non_stiff_rivals} peers/heyoka_non_stiff.cpp)
endforeach()
foreach(part energy-short energy-long energy-hour)
  add_part(S8 ${part}
    SOURCES rows/long_run.cpp harness/long_run.cpp ours/long_run.cpp
    RIVALS peers/heyoka_long_run.cpp)
endforeach()
add_part(S9 lagrangian SOURCES rows/lagrangian.cpp)
set(batch_sources problems/adaptive_ensemble.cpp problems/extrapolation.cpp)
foreach(method dop853 rkn5 vern9 compiled)
  add_part(S10 batch-${method}
    SOURCES rows/adaptive_ensemble.cpp ${batch_sources} ours/ensemble_${method}.cpp
    RIVALS peers/heyoka_ensemble.cpp)
endforeach()
add_part(S11 ranks NEEDS mpi
  SOURCES rows/ranks.cpp harness/program.cpp ${batch_sources} ours/ensemble_vern9.cpp)
add_part(S11 gpu NEEDS cuda SOURCES rows/gpu.cpp harness/program.cpp)
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  add_part(S11 memory SOURCES rows/ensemble_memory.cpp harness/memory.cpp)
endif()
add_part(S13 compile NEEDS odeint SOURCES rows/compile_time.cpp)
add_part(S14 compiled-lagrangian SOURCES rows/lagrangian.cpp)
if(ODESTEP_BENCH_PLAIN)
  list(TRANSFORM non_stiff_problems REPLACE ".+" "ours/\\0_compiled.cpp" OUTPUT_VARIABLE compiled)
  add_part(S15 plain-compiled
    SOURCES rows/plain_build.cpp ${non_stiff_sources} ${compiled} rows/long_run.cpp
      harness/long_run.cpp ours/long_run.cpp rows/adaptive_ensemble.cpp ${batch_sources}
      ours/ensemble_compiled.cpp
    RIVALS ${non_stiff_rivals} peers/heyoka_non_stiff.cpp peers/heyoka_long_run.cpp
      peers/heyoka_ensemble.cpp)
endif()
add_part(S16 first-step NEEDS heyoka
  SOURCES rows/first_step.cpp problems/non_stiff.cpp problems/extrapolation.cpp)
list(TRANSFORM non_stiff_problems REPLACE ".+" "ours/\\0.cpp" OUTPUT_VARIABLE in_cpp)
set(typed_sources rows/typed.cpp harness/program.cpp problems/non_stiff.cpp
  problems/extrapolation.cpp ${stiff_sources})
add_part(S17 typed-problems SOURCES ${in_cpp} ours/robertson.cpp ours/hires.cpp ours/vanderpol.cpp)
add_part(S17 typed-problems NEEDS cli SOURCES ${typed_sources} ours/typed.cpp)
add_part(S17 typed-sweep NEEDS cli SOURCES ${typed_sources})
set(robot_sources problems/robots.cpp problems/extrapolation.cpp)
add_part(S18 robots NEEDS pinocchio SOURCES rows/robot_dynamics.cpp peers/pinocchio_dynamics.cpp)
foreach(part robots ur5 bodies)
  add_part(S18 ${part} SOURCES rows/robot_fall.cpp ${robot_sources} RIVALS peers/mujoco_fall.cpp)
endforeach()
foreach(part heat brusselator)
  add_part(S19 ${part} SOURCES rows/diffusion.cpp problems/diffusion.cpp ours/diffusion.cpp
    RIVALS peers/sundials_diffusion.cpp)
endforeach()
add_part(S19 chain SOURCES rows/diffusion.cpp problems/diffusion.cpp ${chain_sources}
  RIVALS peers/sundials_stiff_chain.cpp)
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  add_part(S19 million SOURCES rows/large_defaults.cpp problems/diffusion.cpp harness/memory.cpp)
endif()
foreach(part gradient-50 gradient-1000)
  add_part(S20 ${part}
    SOURCES rows/gradient.cpp problems/gradient.cpp problems/extrapolation.cpp ours/gradient.cpp
    RIVALS peers/sundials_gradient.cpp)
endforeach()
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  add_part(S20 gradient-memory SOURCES rows/gradient_memory.cpp harness/memory.cpp
    problems/gradient.cpp problems/extrapolation.cpp ours/gradient.cpp)
endif()
set(untuned_sources
  rows/untuned.cpp problems/non_stiff.cpp problems/extrapolation.cpp ${stiff_sources})
add_part(untuned rigidbody SOURCES ${untuned_sources} ours/rigidbody.cpp RIVALS ${non_stiff_rivals})
add_part(untuned oregonator SOURCES ${untuned_sources} ours/oregonator.cpp RIVALS ${stiff_rivals})
refuse_unknown_parts()

if(TARGET peer::odeint)
  add_subdirectory(compile_time)
endif()

cmake_host_system_information(RESULT processor QUERY PROCESSOR_DESCRIPTION)
list(JOIN timing_flags " " flags_text)
string(STRIP "${CMAKE_CXX_FLAGS} ${flags_text}" flags_text)
list(JOIN peer_versions ", " peers_text)
if(missing_peers)
  list(JOIN missing_peers ", " names)
  string(APPEND peers_text "; MISSING: ${names}")
endif()
if(skipped_parts)
  list(JOIN skipped_parts ", " names)
  string(APPEND peers_text "; so not measured: ${names}")
endif()
message(STATUS "Benchmark peers: ${peers_text}")
configure_file(harness/build_facts.hpp.in generated/build_facts.hpp @ONLY)
