# One translation unit, since all models share one compiled method.
add_test_program(sensitivity
  columns_test.cpp defaults_test.cpp events_test.cpp fit_test.cpp gradient_test.cpp
  lyapunov_test.cpp range_gradient_test.cpp rough_models_test.cpp sensitivities_test.cpp
  shooting_test.cpp)
set_target_properties(sensitivity_test PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(sensitivity_test PRIVATE ${unoptimised})  # it runs for less time than it builds
sanitize(address sensitivity_test sensitivity JOINING of_models)
