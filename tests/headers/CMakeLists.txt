add_test(NAME includes COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_includes ${PROJECT_SOURCE_DIR})

add_test(NAME math_flags COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_math_flags ${CMAKE_CXX_COMPILER}
  "$<TARGET_PROPERTY:odestep,INTERFACE_INCLUDE_DIRECTORIES>" COMMAND_EXPAND_LISTS)

add_sample(plain_core plain_core_test.cpp)
target_compile_options(plain_core PRIVATE -fno-exceptions -fno-rtti ${unoptimised})
