# One translation unit, so that the models share the one method that they are solved with.
add_test_program(chaos beats_test.cpp period_test.cpp published_test.cpp section_test.cpp)
set_target_properties(chaos_test PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(chaos_test PRIVATE ${unoptimised})  # it runs for less time than it builds
sanitize(address chaos_test chaos JOINING of_models)
