find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

# These run once, so they are built as one unit and not optimised.
add_library(odestep_scenario_setup OBJECT
  file.cpp override.cpp presets.cpp problem.cpp values.cpp words.cpp shot_problem.cpp trebuchet.cpp)
set_target_properties(odestep_scenario_setup PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(odestep_scenario_setup PRIVATE ${unoptimised})
target_include_directories(odestep_scenario_setup PRIVATE ${CMAKE_CURRENT_SOURCE_DIR}/..)
target_link_libraries(odestep_scenario_setup
  PRIVATE odestep_program fmt::fmt nlohmann_json::nlohmann_json)

add_library(odestep_scenario STATIC convergence.cpp estimate.cpp methods.cpp models.cpp
  reduced.cpp shot_methods.cpp stability.cpp typed.cpp)
target_include_directories(odestep_scenario PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/..)
target_link_libraries(odestep_scenario PRIVATE odestep_program odestep_scenario_setup fmt::fmt)

if(ODESTEP_QUICK_BUILD)
  target_link_libraries(odestep_scenario PUBLIC odestep_shared)
  set_source_files_properties(methods.cpp models.cpp shot_methods.cpp
    PROPERTIES COMPILE_OPTIONS "${unforced_inlining}")
  # These are nearly all the library's analysis, its parser and Eigen's eigenvalue solver.
  set_source_files_properties(reduced.cpp stability.cpp typed.cpp PROPERTIES COMPILE_OPTIONS "${unoptimised}")
endif()
