# libFuzzer programs for the readers. scripts/fuzz builds them under clang's sanitizers.
find_package(fmt REQUIRED)
find_package(Iconv REQUIRED)
find_package(nlohmann_json REQUIRED)

function(add_fuzzer name)
  add_executable(${name}_fuzzer ${name}_fuzzer.cpp)
  target_include_directories(${name}_fuzzer PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name}_fuzzer PRIVATE odestep_program fmt::fmt Iconv::Iconv ${ARGN})
  target_link_options(${name}_fuzzer PRIVATE -fsanitize=fuzzer)
endfunction()

add_fuzzer(equations)
add_fuzzer(matrix_market)
add_fuzzer(record)
add_fuzzer(scenario odestep_scenario nlohmann_json::nlohmann_json)
set(lab ${PROJECT_SOURCE_DIR}/examples/lab/engine)
target_sources(scenario_fuzzer PRIVATE ${lab}/oscillation.cpp ${lab}/setup_requests.cpp)

# Only the readers' coverage steers the search. The models and methods behind them hardly run.
foreach(reader IN ITEMS equations_fuzzer matrix_market_fuzzer record_fuzzer odestep_scenario_setup)
  target_compile_options(${reader} PRIVATE -fsanitize=fuzzer-no-link -O1)
endforeach()
target_compile_options(odestep_scenario PRIVATE ${unoptimised})
