# The command that row S13 times. The targets are for running and linting the programs.
get_target_property(eigen_includes Eigen3::Eigen INTERFACE_INCLUDE_DIRECTORIES)
set(includes ${PROJECT_SOURCE_DIR}/include ${eigen_includes} ${Boost_INCLUDE_DIRS})
list(JOIN includes "' -I'" includes)

foreach(program odestep odeint first models)
  add_executable(compile_time_${program} EXCLUDE_FROM_ALL ${program}.cpp)
  target_link_libraries(compile_time_${program} PRIVATE odestep_program peer::odeint)
endforeach()
string(JOIN " " compile "cd '${CMAKE_CURRENT_SOURCE_DIR}' &&" "'${CMAKE_CXX_COMPILER}'" -std=c++20
  -O2 "-I'${includes}'" -o "'${CMAKE_CURRENT_BINARY_DIR}/timed.o'" -c)
configure_file(compile_commands.hpp.in ../generated/compile_commands.hpp @ONLY)
