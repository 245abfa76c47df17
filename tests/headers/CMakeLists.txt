add_test(NAME includes COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_includes ${PROJECT_SOURCE_DIR})

add_test(NAME math_flags COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_math_flags ${CMAKE_CXX_COMPILER}
  "$<TARGET_PROPERTY:odestep,INTERFACE_INCLUDE_DIRECTORIES>" COMMAND_EXPAND_LISTS)

if(CMAKE_SYSTEM_NAME STREQUAL Linux AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  add_test(NAME mixed_flags COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_mixed_flags
    ${CMAKE_CXX_COMPILER} ${PROJECT_SOURCE_DIR}/include)
endif()

add_test(NAME windows_macros COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_windows_macros
  ${CMAKE_CXX_COMPILER} "$<TARGET_PROPERTY:odestep,INTERFACE_INCLUDE_DIRECTORIES>" COMMAND_EXPAND_LISTS)

add_executable(plain_core plain_core_test.cpp)
target_link_libraries(plain_core PRIVATE odestep_program)
add_test(NAME plain_core COMMAND plain_core)
target_compile_options(plain_core PRIVATE -fno-exceptions -fno-rtti ${unoptimised})
