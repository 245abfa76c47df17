# Tests of docs/combinations.md. The sources that list the runs are written here.
option(ODESTEP_SWEEP "Run every combination of method, form, state and use; hours to compile" OFF)

set(number_float float)
set(number_double double)
set(number_long "long double")
set(number_complex std::complex<double>)
set(size_fixed 4)
set(size_dynamic Eigen::Dynamic)

# Writes a source that runs the statements before main(). One more header may follow them.
function(write_cases source statements)
  list(TRANSFORM ARGN REPLACE ".+" "#include \"combinations/\\0\"" OUTPUT_VARIABLE more_headers)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [=[
#include "combinations/runs.hpp"
@more_headers@

namespace combinations {
using namespace odestep;
[[maybe_unused]] static const bool added = [] {
@statements@  return true;
}();
}
]=])
endfunction()

# cover(FORM NUMBER SIZE METHOD...) adds a run for each method. The `uses` take turns along a line,
# and each line starts one later.
set(lines 0)
function(cover form number size)
  list(LENGTH uses period)
  set(turn ${lines})
  set(part others)  # two sources of like cost, which share little
  if(number STREQUAL double)
    set(part doubles)
  endif()
  foreach(method IN LISTS ARGN)
    math(EXPR turn "(${turn} + 1) % ${period}")
    list(GET uses ${turn} use)
    string(APPEND runs_${part} "  add_case<${method}, form::${form}, "
      "Vec<${number_${number}}, ${size_${size}}>, Use::${use}>(\"${method} ${form} ${number} ${size}\");\n")
  endforeach()
  math(EXPR lines "${lines} + 1")
  set(lines ${lines} PARENT_SCOPE)
  set(runs_${part} "${runs_${part}}" PARENT_SCOPE)
endfunction()

# Each run costs half a second to compile and each new state several, so a form keeps to one state,
# and the methods of a family take turns.
set(implicit Automatic Radau5 Rodas4 Trapezoid)
set(uses events ensemble dense ensemble_events)
cover(SecondOrder long fixed ${implicit} Gauss<2> Hht StepDoubling<NystromHeun> Rk4)
cover(Separable double fixed ${implicit} Gauss<2> Newmark StepDoubling<Heun> Rk4m)
cover(MassFunction float fixed ${implicit} Gauss<2> Newmark StepDoubling<Heun> Rkn5)
cover(Lagrangian double fixed ${implicit} Gauss<2> Newmark StepDoubling<Heun> Nystrom4)
cover(Separable double fixed Verlet4 Rkn6)
cover(Separable float fixed Verlet)
cover(Separable long fixed Verlet)
cover(Separable complex dynamic Verlet Heun Automatic StepDoubling<Verlet>)
# Every kind of stepper has now met every use, so the rest mostly take the cheapest.
set(uses dense dense dense dense dense dense ensemble_events)
cover(Dae float fixed ${implicit} StepDoubling<ImplicitEuler>)
cover(Returning double fixed ${implicit} Gauss<2> Dopri5 StepDoubling<Heun>)
cover(Filling long fixed ${implicit} Gauss<2> Euler StepDoubling<Euler>)
cover(Hamiltonian double fixed ${implicit} Gauss<2> Heun StepDoubling<Midpoint>)
cover(Constrained double fixed ${implicit} Gauss<2> Tsit5 StepDoubling<Heun> GeneralisedAlpha)
cover(Linear double dynamic ${implicit} Gauss<2> Midpoint StepDoubling<Heun> Newmark)
set(uses dense)
cover(Invariant double fixed Heun)
cover(DenseMass complex dynamic Heun Rock4)
cover(SparseMass double dynamic Heun Bdf)
set(uses ensemble_events)
cover(MassFunction float fixed Rock4 Bdf)
set(uses dense)
cover(VelocityConstrained double fixed Newmark)
cover(Contacts double fixed Nystrom4)
cover(Tree float fixed Rock4)

set(sources table_test.cpp runs_test.cpp)
foreach(part doubles others)
  write_cases(${part}.cpp "${runs_${part}}")
  list(APPEND sources ${CMAKE_CURRENT_BINARY_DIR}/${part}.cpp)
endforeach()
add_test_program(combinations ${sources})
target_compile_options(combinations_test PRIVATE ${unoptimised})
sanitize(address combinations_test combinations)

if(NOT ODESTEP_SWEEP)
  return()
endif()
function(sweep form)
  foreach(number IN LISTS ARGN)
    foreach(size fixed dynamic)
      string(REGEX REPLACE "<form::(.*)>" "\\1" label ${form})
      set(name sweep_${label}_${number}_${size})
      set(types "form::${form}, Vec<${number_${number}}, ${size_${size}}>")
      write_cases(${name}.cpp
        "  add_every_method<${types}>();\n  add_accepted_cases<Taylor, ${types}>(\"Taylor\");\n"
        compiled_forms.hpp)
      add_test_program(${name} runs_test.cpp ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
      target_compile_options(${name}_test PRIVATE ${unoptimised})
    endforeach()
  endforeach()
endfunction()
foreach(form Returning Filling SecondOrder Separable MassFunction DenseMass)
  sweep(${form} float double long complex)
endforeach()
foreach(form SparseMass Linear Lagrangian Hamiltonian Constrained VelocityConstrained Tree
    Invariant Dae)
  sweep(${form} float double long)
endforeach()
foreach(form Contacts Parsed ParsedSecondOrder)
  sweep(${form} double)
endforeach()
foreach(form Filling SecondOrder Separable MassFunction DenseMass SparseMass Linear Lagrangian
    Hamiltonian Constrained VelocityConstrained Contacts Tree Invariant Dae)
  sweep(Compiled<form::${form}> double)
endforeach()
