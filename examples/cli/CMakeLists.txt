find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(Iconv REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(tinyxml2 REQUIRED)
set(libraries odestep_program odestep_scenario odestep_plot
  CLI11::CLI11 fmt::fmt Iconv::Iconv nlohmann_json::nlohmann_json tinyxml2::tinyxml2)

# These run once, so optimising them would only lengthen the build.
add_library(odestep_cli_once OBJECT json_report.cpp load.cpp main.cpp outputs.cpp text_report.cpp
  shot_json.cpp shot_picture.cpp shot_text.cpp stability_command.cpp stability_reports.cpp
  shear_building.cpp structure_input.cpp structure_json.cpp structure_pictures.cpp structure_text.cpp
  digits.cpp last_words.cpp lyapunov_command.cpp run_fields.cpp sweep_reports.cpp
  family.cpp fit_command.cpp fit_reports.cpp orbit_command.cpp orbit_reports.cpp)
target_compile_options(odestep_cli_once PRIVATE ${unoptimised})
target_compile_definitions(odestep_cli_once PUBLIC ODESTEP_VERSION="${PROJECT_VERSION}")
target_link_libraries(odestep_cli_once PRIVATE ${libraries})

# These bring in the library's methods.
add_library(odestep_cli_runs OBJECT exponents.cpp family_runs.cpp robot.cpp sweep_lanes.cpp yielding_building.cpp)
target_link_libraries(odestep_cli_runs PRIVATE ${libraries})
if(ODESTEP_QUICK_BUILD)
  target_compile_options(odestep_cli_runs PRIVATE ${unforced_inlining})
endif()

add_executable(odestep_cli commands.cpp data_table.cpp input_file.cpp named_picture.cpp output_file.cpp pictures.cpp progress_bar.cpp
  linkage_picture.cpp temporary_file.cpp trajectory_table.cpp shot_table.cpp structure_commands.cpp
  structure_results.cpp sweep.cpp sweep_command.cpp sweep_grid.cpp)
set_target_properties(odestep_cli PROPERTIES
  OUTPUT_NAME odestep RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
target_link_libraries(odestep_cli PRIVATE odestep_cli_once odestep_cli_runs ${libraries})

# Small files spend their time on the same headers.
set_target_properties(odestep_cli odestep_cli_once odestep_cli_runs
  PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

if(ODESTEP_INSTALL)
  install(TARGETS odestep_cli)
endif()
