add_test_program(ensemble ensemble_test.cpp)
add_test_program(ensemble_adaptive adaptive_test.cpp fields_test.cpp pitfalls_test.cpp device_run_test.cpp)
add_test_program(ensemble_threads threads_test.cpp)
foreach(program IN ITEMS ensemble_adaptive_test ensemble_threads_test)
  target_compile_options(${program} PRIVATE ${unoptimised})
endforeach()
set_target_properties(ensemble_adaptive_test PROPERTIES UNITY_BUILD ON)
sanitize(address ensemble_test ensemble JOINING of_ensembles)
sanitize(address ensemble_adaptive_test ensemble_adaptive JOINING of_ensembles)
sanitize(thread ensemble_threads_test ensemble_threads)

# The default instruction set, which on x86-64 is SSE2, and each wider one that this machine has.
# The wider ones are optimised and fuse their products, which is where lanes could come to differ.
add_test_program(lanes lanes_test.cpp)
target_compile_options(lanes_test PRIVATE ${unoptimised})
sanitize(address lanes_test lanes JOINING of_ensembles)
include(CheckCXXSourceRuns)
foreach(set IN ITEMS avx2 avx512f)
  check_cxx_source_runs("int main() { return !__builtin_cpu_supports(\"${set}\"); }" ODESTEP_RUNS_${set})
  if(ODESTEP_RUNS_${set})
    add_test_program(lanes_${set} lanes_test.cpp)
    target_compile_options(lanes_${set}_test PRIVATE -m${set} -mfma -ffp-contract=fast
      ${quiet_avx512})
  endif()
endforeach()

if(CMAKE_CROSSCOMPILING)
  return()
endif()
set(examples ${PROJECT_SOURCE_DIR}/examples/beyond)

# Open MPI's settings for more ranks than cores, for containers, and for staying on one machine.
set(open_mpi OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_btl=^tcp,openib,ofi
  OMPI_MCA_pml=ob1 OMPI_MCA_btl_vader_single_copy_mechanism=none)

# add_mpi_test(NAME SOURCE LIBRARY RANKS...)
function(add_mpi_test name source library)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE ${library} MPI::MPI_CXX)
  target_compile_options(${name} PRIVATE ${unoptimised})
  foreach(ranks IN LISTS ARGN)
    add_test(NAME ${name}_${ranks}
      COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:${name}>)
    set_tests_properties(${name}_${ranks} PROPERTIES ENVIRONMENT "${open_mpi}" TIMEOUT 200)
  endforeach()
endfunction()

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI COMPONENTS CXX)
if(MPI_FOUND)
  add_mpi_test(mpi_test mpi_test.cpp odestep_test_main 1 2 3)
  add_mpi_test(example_over_mpi ${examples}/over_mpi.cpp odestep_program 2)
endif()

# The manual's own command, rather than CMake's CUDA language, which knows C++20 only from 3.25.2.
# add_cuda_test(NAME SOURCE FLAGS...)
function(add_cuda_test name source)
  set(program ${CMAKE_CURRENT_BINARY_DIR}/${name})
  add_custom_command(OUTPUT ${program} DEPENDS ${source} DEPFILE ${program}.d
    COMMAND ${nvcc} ${ARGN}
      $<$<BOOL:${ODESTEP_WARNINGS_AS_ERRORS}>:--Werror=all-warnings> -MD -MF ${program}.d
      ${source} -o ${program}
    COMMAND_EXPAND_LISTS VERBATIM)
  add_custom_target(build_${name} ALL DEPENDS ${program})
  add_test(NAME ${name} COMMAND ${program})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

find_program(ODESTEP_NVCC nvcc HINTS /usr/local/cuda/bin)
if(ODESTEP_NVCC)
  set(nvcc ${ODESTEP_NVCC} -std=c++20 --expt-relaxed-constexpr -diag-suppress 20012
    "-I$<JOIN:$<TARGET_PROPERTY:odestep,INTERFACE_INCLUDE_DIRECTORIES>,$<SEMICOLON>-I>")
  # With wide registers Eigen aligns its vectors further, and the device must follow.
  add_cuda_test(cuda_test ${CMAKE_CURRENT_SOURCE_DIR}/cuda_test.cu -Xcompiler=-march=native)
  add_cuda_test(example_on_gpu ${examples}/on_gpu.cu)
  add_test(NAME cuda_mistake COMMAND ${nvcc} -ptx -DMISTAKE
    ${PROJECT_SOURCE_DIR}/tests/usage/gpu_mistake.cu COMMAND_EXPAND_LISTS)
  set_tests_properties(cuda_mistake PROPERTIES PASS_REGULAR_EXPRESSION "copied to the GPU as bytes")
endif()
