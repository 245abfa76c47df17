add_executable(emit_expressions EXCLUDE_FROM_ALL emit_expressions.cpp)
target_link_libraries(emit_expressions PRIVATE odestep_program)
target_include_directories(emit_expressions PRIVATE ..)
target_compile_options(emit_expressions PRIVATE ${unoptimised})
add_custom_command(OUTPUT emitted.cpp COMMAND emit_expressions emitted.cpp DEPENDS emit_expressions)

add_test_program(compile expressions_test.cpp forms_test.cpp switches_test.cpp taylor_test.cpp
  ../text/language_test.cpp ../text/runs_test.cpp ${CMAKE_CURRENT_BINARY_DIR}/emitted.cpp)
set_target_properties(compile_test PROPERTIES UNITY_BUILD ON)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/emitted.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_compile_options(compile_test PRIVATE ${unoptimised})
target_link_libraries(compile_test PRIVATE odestep_shared)
sanitize(address compile_test compile)

add_test_program(compile_threads threads_test.cpp)
target_compile_options(compile_threads_test PRIVATE ${unoptimised})
sanitize(thread compile_threads_test compile_threads)
