find_package(Iconv REQUIRED)
find_package(nlohmann_json REQUIRED)

add_executable(cli_tests
  bad_input_test.cpp output_test.cpp plot_test.cpp result_test.cpp shell.cpp stability_test.cpp trebuchet_test.cpp
  structure_test.cpp sweep_test.cpp lyapunov_test.cpp help_test.cpp estimate_test.cpp format_1_test.cpp
  platform_test.cpp defaults_test.cpp equations_test.cpp mechanisms_test.cpp fit_orbit_test.cpp)
set_target_properties(cli_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
add_dependencies(cli_tests odestep_cli)
target_link_libraries(cli_tests PRIVATE
  odestep_program odestep_test_main odestep_plot odestep_scenario
  nlohmann_json::nlohmann_json)
target_compile_definitions(cli_tests PRIVATE
  ODESTEP_CLI_DIR="$<TARGET_FILE_DIR:odestep_cli>" ODESTEP_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  ODESTEP_COMPILER="${CMAKE_CXX_COMPILER}")
target_compile_options(cli_tests PRIVATE -O0)  # the time goes to the program under test

foreach(topic IN ITEMS run converge docs output bad_input plot stability trebuchet structure sweep
    lyapunov help estimate format_1 platform defaults equations fit orbit)
  add_test(NAME cli_${topic} COMMAND cli_tests "[${topic}]${not_long}" --warn NoAssertions)
  set_tests_properties(cli_${topic} PROPERTIES FAIL_REGULAR_EXPRESSION "No test")
  # The manual's commands repeat the other topics.
  if(NOT topic STREQUAL docs)
    sanitize(address cli_tests cli_${topic} ALSO_PLAIN)
  endif()
endforeach()
set_tests_properties(cli_output cli_trebuchet cli_converge PROPERTIES COST 10)  # slow, so first

add_data_test(cli_data cli_tests "[data]")
sanitize(address cli_tests cli_data ALSO_PLAIN)

add_test_program(formats formats_test.cpp)
target_link_libraries(formats_test PRIVATE Iconv::Iconv)
target_compile_options(formats_test PRIVATE ${unoptimised})
sanitize(address formats_test formats)
