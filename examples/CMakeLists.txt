add_subdirectory(plot)
add_subdirectory(scenario)
add_subdirectory(cli)

# These take their size as an argument, and a test passes a small one.
set(test_size_compiled_lagrangian 1)
set(test_size_duffing_bifurcation 4)
set(test_size_flip_map 6)
set(test_size_trebuchet_scatter 20)

set(drawing duffing_bifurcation five_methods flip_map trebuchet_scatter)

# Each short example is one file, and needs nothing but the library, unless it draws.
file(GLOB short_examples CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS short_examples)
  cmake_path(GET source STEM name)
  set(options TEST_ARGUMENTS ${test_size_${name}})
  if(NOT ODESTEP_QUICK_BUILD)
    list(APPEND options OPTIMISED)
  endif()
  if(name IN_LIST drawing)
    list(APPEND options LIBRARIES odestep_plot)
  endif()
  add_sample(example_${name} ${source} ${options})
endforeach()
