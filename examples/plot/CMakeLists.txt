find_package(fmt REQUIRED)

add_library(odestep_plot STATIC heat_map.cpp scale.cpp svg.cpp thinning.cpp)
set_target_properties(odestep_plot PROPERTIES UNITY_BUILD ON)  # they read the same headers
target_include_directories(odestep_plot PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/..)
target_link_libraries(odestep_plot PRIVATE odestep_program fmt::fmt)
