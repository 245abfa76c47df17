# The translation units that scripts/lint gives to clang-tidy. Most of its time goes to Eigen and the
# standard library, so each unit joins many files, whose file-local names must therefore differ.
# Nothing here is built: the targets only supply compile commands.

# add_lint_unit(NAME SOURCES ... LIBRARIES ... DEFINITIONS ...)
function(add_lint_unit name)
  cmake_parse_arguments(PARSE_ARGV 1 unit "" "" "SOURCES;LIBRARIES;DEFINITIONS")
  set(code "")
  foreach(source IN LISTS unit_SOURCES)
    set(line "#include \"${PROJECT_SOURCE_DIR}/${source}\"  // NOLINT(bugprone-suspicious-include)")
    file(STRINGS ${source} has_main REGEX "^int main|^BENCHMARK_MAIN")
    if(has_main)
      # Each main() needs a name of its own, and so loses its implicit `return 0`.
      string(MAKE_C_IDENTIFIER main_${source} main)
      string(JOIN "\n" line "#define main ${main}" "#pragma clang diagnostic push"
        "#pragma clang diagnostic ignored \"-Wreturn-type\"" "${line}"
        "#pragma clang diagnostic pop" "#undef main")
    endif()
    if(source MATCHES "_fuzzer\\.cpp$")
      string(MAKE_C_IDENTIFIER ${source} entry)
      string(JOIN "\n" line "#define LLVMFuzzerTestOneInput ${entry}" "${line}"
        "#undef LLVMFuzzerTestOneInput")
    endif()
    string(APPEND code "${line}\n")
  endforeach()
  set(unit ${PROJECT_BINARY_DIR}/units/${name}.cpp)
  file(WRITE ${unit} "${code}")
  add_library(lint_${name} OBJECT EXCLUDE_FROM_ALL ${unit})
  target_link_libraries(lint_${name} PRIVATE odestep_program MPI::MPI_CXX ${unit_LIBRARIES})
  target_include_directories(lint_${name} SYSTEM PRIVATE ${stb_folder})
  target_compile_definitions(lint_${name} PRIVATE ${unit_DEFINITIONS})
endfunction()

# Headers come last, so that one which no source includes is read too. Those named cuda* come below.
function(list_code result folder)
  file(GLOB_RECURSE sources RELATIVE ${PROJECT_SOURCE_DIR} ${folder}/*.cpp)
  file(GLOB_RECURSE headers RELATIVE ${PROJECT_SOURCE_DIR} ${folder}/*.hpp)
  set(files ${sources} ${headers})
  list(FILTER files EXCLUDE REGEX "/node_modules/|/cuda[^/]*$")
  set(${result} ${files} PARENT_SCOPE)
endfunction()

find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(benchmark REQUIRED)
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX)
find_path(stb_folder stb_image_write.h PATH_SUFFIXES stb REQUIRED)
file(REMOVE_RECURSE ${PROJECT_BINARY_DIR}/units)

list_code(library include)
list_code(examples examples)
# The other units read the vector extension's side of the packs.
add_lint_unit(examples SOURCES ${examples} ${library}
  LIBRARIES odestep_scenario CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json
  DEFINITIONS $<TARGET_PROPERTY:odestep_cli_once,COMPILE_DEFINITIONS> ODESTEP_VECTOR_EXTENSION=0)

list_code(tests tests)
list(REMOVE_ITEM tests tests/usage/mistakes.cpp)  # wrong on purpose
# This one configures Eigen, so it must be the first to include it.
list(PREPEND tests tests/solve/allocation_test.cpp)
list(REMOVE_DUPLICATES tests)
add_lint_unit(tests SOURCES ${tests}
  LIBRARIES odestep_test_main odestep_plot fmt::fmt
  DEFINITIONS $<TARGET_PROPERTY:cli_tests,COMPILE_DEFINITIONS> ODESTEP_EXTERN_TEMPLATES)
target_include_directories(lint_tests SYSTEM PRIVATE ${ODESTEP_SUITESPARSE_DIR})

list_code(benchmarks benchmarks)
# heyoka's headers need C++23 and its own compiler. The files that call this one need neither.
list(REMOVE_ITEM benchmarks benchmarks/peers/heyoka/taylor.cpp)
# These two need a download of a gigabyte.
list(REMOVE_ITEM benchmarks benchmarks/peers/mujoco_fall.cpp benchmarks/peers/pinocchio_dynamics.cpp)
include(benchmarks/peers/find_peers.cmake)
set(peers peer::odeint peer::gsl)
if(TARGET peer::sundials)
  list(APPEND peers peer::sundials)
else()
  message(WARNING "SUNDIALS is missing, so benchmarks/peers/sundials_* is not linted.")
  list(FILTER benchmarks EXCLUDE REGEX /sundials)
endif()
add_lint_unit(benchmarks SOURCES ${benchmarks}
  LIBRARIES bench_settings odestep_plot benchmark::benchmark CLI11::CLI11 ${peers})

# CUDA code is read as the host sees it, and the .cu files bring in the headers named cuda*.
find_program(ODESTEP_NVCC nvcc HINTS /usr/local/cuda/bin)
if(ODESTEP_NVCC)
  file(GLOB_RECURSE cuda RELATIVE ${PROJECT_SOURCE_DIR} benchmarks/*.cu examples/*.cu tests/*.cu)
  list(FILTER cuda EXCLUDE REGEX /node_modules/)
  add_lint_unit(cuda SOURCES ${cuda} DEFINITIONS __CUDACC_RELAXED_CONSTEXPR__)
  file(REAL_PATH ${ODESTEP_NVCC} nvcc)
  cmake_path(GET nvcc PARENT_PATH nvcc_folder)
  target_compile_options(lint_cuda PRIVATE
    -xcuda --cuda-host-only -nocudalib --cuda-path=${nvcc_folder}/.. -Wno-unknown-cuda-version)
  target_include_directories(lint_cuda PRIVATE benchmarks)
else()
  message(WARNING "nvcc is missing, so the CUDA code is not linted.")
endif()
