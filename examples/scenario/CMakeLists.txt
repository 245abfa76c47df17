find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

add_library(odestep_scenario STATIC
  convergence.cpp file.cpp methods.cpp models.cpp override.cpp presets.cpp problem.cpp values.cpp
  words.cpp shot_methods.cpp shot_problem.cpp trebuchet.cpp)
target_include_directories(odestep_scenario PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/..)
target_link_libraries(odestep_scenario
  PRIVATE odestep_program fmt::fmt nlohmann_json::nlohmann_json)

# These run once, so optimising them would only lengthen the build.
set_source_files_properties(file.cpp override.cpp presets.cpp problem.cpp values.cpp words.cpp
  shot_problem.cpp trebuchet.cpp PROPERTIES COMPILE_OPTIONS -O0)
