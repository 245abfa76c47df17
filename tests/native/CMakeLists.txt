# The code that the speed claims are about: the benchmarks' flags, with the library's forced inlining.
add_test_program(native grids_test.cpp implicit_test.cpp mechanics_test.cpp)
set_target_properties(native_test PROPERTIES UNITY_BUILD ON)
target_compile_options(native_test PRIVATE -O3 ${march_native} -ffp-contract=fast -fno-math-errno
  ${quiet_avx512})
