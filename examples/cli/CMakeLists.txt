find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

add_executable(odestep_cli
  commands.cpp csv.cpp json_report.cpp load.cpp main.cpp output_file.cpp outputs.cpp pictures.cpp
  progress_bar.cpp temporary_file.cpp text_report.cpp trajectory_table.cpp
  shot_json.cpp shot_picture.cpp shot_table.cpp shot_text.cpp)
set_target_properties(odestep_cli PROPERTIES
  OUTPUT_NAME odestep RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
target_compile_definitions(odestep_cli PRIVATE ODESTEP_VERSION="${PROJECT_VERSION}")
target_link_libraries(odestep_cli PRIVATE
  odestep_program odestep_scenario odestep_plot CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)

# These run once, so optimising them would only lengthen the build.
set_source_files_properties(json_report.cpp load.cpp main.cpp outputs.cpp text_report.cpp
  shot_json.cpp shot_picture.cpp shot_text.cpp PROPERTIES COMPILE_OPTIONS -O0)

if(ODESTEP_INSTALL)
  install(TARGETS odestep_cli)
endif()
