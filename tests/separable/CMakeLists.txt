# One translation unit, unoptimised, since it runs for less time than it builds.
add_test_program(separable model_test.cpp pitfalls_test.cpp steppers.cpp theory_test.cpp)
set_target_properties(separable_test PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(separable_test PRIVATE odestep_test_steppers)
target_compile_options(separable_test PRIVATE ${unoptimised})
sanitize(address separable_test separable JOINING of_methods)

add_test_program(long_run long_run_test.cpp)
