# One translation unit, since the files use the same templates.
add_executable(structures_test
  damping_test.cpp equilibrium_test.cpp ground_response_test.cpp load_test.cpp modes_test.cpp
  spectrum_test.cpp inelastic_spectrum_test.cpp yielding_test.cpp)
set_target_properties(structures_test PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(structures_test PRIVATE odestep_test_main odestep_shared)
target_compile_options(structures_test PRIVATE ${unoptimised})
add_test(NAME structures COMMAND structures_test)

# Runs PROGRAM's tests with this tag on the files in $ODESTEP_DATA, and is skipped without it.
function(add_data_test name program tag)
  add_test(NAME ${name} COMMAND sh -c [[test -n "$ODESTEP_DATA" || exit 77; exec "$@"]] sh
    $<TARGET_FILE:${program}> ${tag})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 FAIL_REGULAR_EXPRESSION "No test")
endfunction()

if(ODESTEP_BUILD_EXAMPLES)
  target_sources(structures_test PRIVATE el_centro_test.cpp files_test.cpp)
  find_package(Iconv REQUIRED)
  target_link_libraries(structures_test PRIVATE Iconv::Iconv)
  add_data_test(structures_data structures_test "[data]")
endif()
