# The lab's WebAssembly module: a project of its own, which scripts/lab configures with emcmake.
cmake_minimum_required(VERSION 3.22)
project(odestep_lab_engine LANGUAGES CXX)

option(ODESTEP_QUICK_BUILD "Build sooner, for tests rather than for use" OFF)

set(examples ${PROJECT_SOURCE_DIR}/../..)
set(scenario ${examples}/scenario)

# These three are headers alone. Each is linked into a folder of its own, since the host's include
# folder would bring the host's C library with it.
set(borrowed ${PROJECT_BINARY_DIR}/include)
file(MAKE_DIRECTORY ${borrowed})
foreach(header Eigen/Core fmt/format.h nlohmann/json.hpp)
  cmake_path(GET header PARENT_PATH library)
  find_path(${library}_FOLDER ${header} PATHS /usr/include /usr/local/include /opt/homebrew/include
    PATH_SUFFIXES eigen3 NO_CMAKE_FIND_ROOT_PATH REQUIRED)
  file(CREATE_LINK ${${library}_FOLDER}/${library} ${borrowed}/${library} SYMBOLIC)
endforeach()

include_directories(${examples} ${examples}/../include)
include_directories(SYSTEM ${borrowed})
add_compile_definitions(NDEBUG FMT_HEADER_ONLY SCENARIO_WITHOUT_CONVERGENCE)
add_compile_options(-std=c++20 -msimd128 -fno-exceptions -fno-rtti -Wall -Wextra -Wshadow)

# The models are where the time goes. The rest has many instantiations, and is built without the
# library's forced inlining.
if(ODESTEP_QUICK_BUILD)
  set(hot -O0)
  set(warm -O0)
  set(cold -O0)
else()
  set(hot -O2)
  set(warm -O2 -U__OPTIMIZE__)
  set(cold -O1 -U__OPTIMIZE__)
endif()

# Reading Eigen is a large part of the work, so each group is one unit.
function(add_unit name options)
  add_library(${name} OBJECT ${ARGN})
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_compile_options(${name} PRIVATE ${options})
endfunction()

add_unit(models "${hot}" ${scenario}/models.cpp ${scenario}/typed.cpp)
add_unit(methods "${warm}" ${scenario}/methods.cpp)
add_unit(analysis "${cold}" ${scenario}/shot_methods.cpp ${scenario}/stability.cpp
  ${scenario}/trebuchet.cpp ${scenario}/reduced.cpp linear_parts.cpp)
add_unit(requests "${cold}" ${scenario}/file.cpp ${scenario}/presets.cpp ${scenario}/problem.cpp
  ${scenario}/shot_problem.cpp ${scenario}/values.cpp ${scenario}/words.cpp analysis_requests.cpp
  exports.cpp motion.cpp motion_requests.cpp oscillation.cpp run.cpp setup_requests.cpp
  shot_requests.cpp)

# The linker keeps the first copy of a template, so the fastest units come first.
add_executable(engine $<TARGET_OBJECTS:models> $<TARGET_OBJECTS:methods> $<TARGET_OBJECTS:analysis>
  $<TARGET_OBJECTS:requests>)
set_target_properties(engine PROPERTIES SUFFIX .wasm LINKER_LANGUAGE CXX)
target_link_options(engine PRIVATE -O1 -Wl,--strip-all --no-entry -sSTANDALONE_WASM -sWASM_BIGINT
  -sALLOW_MEMORY_GROWTH -sINITIAL_MEMORY=8MB -sTOTAL_STACK=2MB -sMAXIMUM_MEMORY=1GB
  -sEXPORTED_FUNCTIONS=_lab_request,_lab_answer,_lab_lists)
