find_package(fmt REQUIRED)

add_library(odestep_plot STATIC scale.cpp svg.cpp thinning.cpp)
target_include_directories(odestep_plot PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/..)
target_link_libraries(odestep_plot PRIVATE odestep_program fmt::fmt)
