add_test_program(ensemble ensemble_test.cpp)
