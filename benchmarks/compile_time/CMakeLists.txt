# The commands that row S13 times. The targets are for running and linting the two programs.
get_target_property(eigen_includes Eigen3::Eigen INTERFACE_INCLUDE_DIRECTORIES)
set(includes ${PROJECT_SOURCE_DIR}/include ${eigen_includes} ${Boost_INCLUDE_DIRS})
list(JOIN includes "' -I'" includes)

foreach(side odestep odeint)
  add_executable(one_solve_${side} EXCLUDE_FROM_ALL ${side}.cpp)
  target_link_libraries(one_solve_${side} PRIVATE odestep_program peer::odeint)
  string(JOIN " " compile_${side} "'${CMAKE_CXX_COMPILER}'" -std=c++20 -O2 "-I'${includes}'"
    -c "'${CMAKE_CURRENT_SOURCE_DIR}/${side}.cpp'" -o "'${CMAKE_CURRENT_BINARY_DIR}/${side}.o'")
endforeach()
configure_file(compile_commands.hpp.in ../generated/compile_commands.hpp @ONLY)
