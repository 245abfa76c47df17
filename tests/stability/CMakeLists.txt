# One translation unit, so that the eigenvalue solver and each stepper are compiled once.
add_executable(stability_test lab_report_test.cpp limits_test.cpp method_test.cpp
  separable_test.cpp units_test.cpp)
set_target_properties(stability_test PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(stability_test PRIVATE odestep_test_main)
target_compile_options(stability_test PRIVATE ${unoptimised})  # it runs for less time than it builds
add_test(NAME stability COMMAND stability_test)
sanitize(address stability_test stability JOINING of_methods)
