add_subdirectory(plot)
add_subdirectory(scenario)
add_subdirectory(cli)

# Each short example is one file, and needs nothing but the library.
file(GLOB short_examples CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS short_examples)
  cmake_path(GET source STEM name)
  add_executable(example_${name} ${source})
  target_link_libraries(example_${name} PRIVATE odestep_program)
  if(ODESTEP_BUILD_TESTS)
    add_test(NAME example_${name} COMMAND example_${name})
  endif()
endforeach()
