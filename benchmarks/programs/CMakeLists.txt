# The programs that rows start: one runs under mpirun, one needs nvcc, and one is the command line.
# Each has a target peer::NAME, which builds it for the part that needs it.
function(add_program_peer name program)
  add_library(peer::${name} INTERFACE IMPORTED GLOBAL)
  add_dependencies(peer::${name} ${program})
endfunction()

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
if(TARGET MPI::MPI_CXX AND MPIEXEC_EXECUTABLE)
  add_executable(bench_ranks EXCLUDE_FROM_ALL ranks.cpp ../harness/timing.cpp)
  set_target_properties(bench_ranks PROPERTIES OUTPUT_NAME ranks)
  target_link_libraries(bench_ranks PRIVATE bench_settings MPI::MPI_CXX)
  add_program_peer(mpi bench_ranks)
else()
  list(APPEND missing_peers mpi)
endif()

find_program(ODESTEP_NVCC nvcc PATHS /usr/local/cuda/bin)
if(ODESTEP_NVCC)
  get_target_property(eigen_includes Eigen3::Eigen INTERFACE_INCLUDE_DIRECTORIES)
  list(TRANSFORM eigen_includes PREPEND -isystem=)
  # A definition is for the device's code too.
  list(TRANSFORM timing_flags REPLACE "^-[^D].*" "-Xcompiler=\\0" OUTPUT_VARIABLE host_flags)
  add_custom_command(OUTPUT gpu.o
    COMMAND ${ODESTEP_NVCC} -std=c++20 --expt-relaxed-constexpr -arch=native ${host_flags}
      -diag-suppress=20012  # about Eigen's defaulted functions
      -I${PROJECT_SOURCE_DIR}/include -I${PROJECT_SOURCE_DIR}/benchmarks ${eigen_includes}
      -MD -MF gpu.d -c ${CMAKE_CURRENT_SOURCE_DIR}/gpu.cu -o ${CMAKE_CURRENT_BINARY_DIR}/gpu.o
    DEPENDS gpu.cu
    DEPFILE gpu.d
    COMMENT "Building the GPU's program with nvcc"
    VERBATIM)
  cmake_path(GET ODESTEP_NVCC PARENT_PATH CUDAToolkit_BIN_DIR)
  find_package(CUDAToolkit QUIET REQUIRED)
  add_executable(bench_gpu EXCLUDE_FROM_ALL gpu.o ../harness/timing.cpp ../harness/workload.cpp)
  set_target_properties(bench_gpu PROPERTIES OUTPUT_NAME gpu)
  target_link_libraries(bench_gpu PRIVATE bench_settings CUDA::cudart_static)
  add_program_peer(cuda bench_gpu)
else()
  list(APPEND missing_peers cuda)
endif()

if(NOT TARGET odestep_cli)
  list(JOIN timing_flags " " flags)
  set(usual_flags "${CMAKE_CXX_FLAGS}")
  string(APPEND CMAKE_CXX_FLAGS " ${flags}")
  foreach(part scenario cli)
    add_subdirectory(${PROJECT_SOURCE_DIR}/examples/${part} ${part} EXCLUDE_FROM_ALL)
  endforeach()
  set(CMAKE_CXX_FLAGS "${usual_flags}")
endif()
add_program_peer(cli odestep_cli)
target_link_libraries(peer::cli INTERFACE odestep_scenario)

set(missing_peers ${missing_peers} PARENT_SCOPE)
configure_file(program_paths.hpp.in ../generated/program_paths.hpp @ONLY)
