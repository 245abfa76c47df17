add_test_program(mechanics gauss_test.cpp lagrangian_test.cpp projection_test.cpp)
set_target_properties(mechanics_test PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(mechanics_test PRIVATE ${unoptimised})  # it runs for less time than it builds
sanitize(address mechanics_test mechanics JOINING of_models)

add_test_program(gauss_long_run gauss_long_run_test.cpp)
