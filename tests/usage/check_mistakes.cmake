# Compiles each mistake of SOURCE with COMPILER and INCLUDES, and reads what the compiler says.
# The library is precompiled in FOLDER, since reading it is most of the work.
list(TRANSFORM INCLUDES PREPEND -I)
file(STRINGS ${SOURCE} mistakes REGEX "if MISTAKE == ")
if(NOT mistakes)
  message(FATAL_ERROR "${SOURCE} has no mistakes")
endif()
# Eigen turns this warning off by a pragma, which g++ does not keep in a precompiled header.
set(compile ${CMAKE_COMMAND} -E env LC_ALL=C
  ${COMPILER} -std=c++20 -Wno-ignored-attributes ${INCLUDES})
set(library ${FOLDER}/library.hpp)
file(WRITE ${library} "#include <odestep/ensemble.hpp>\n")
execute_process(COMMAND ${compile} -x c++-header ${library} -o ${library}.gch
  COMMAND_ERROR_IS_FATAL ANY)

foreach(mistake IN LISTS mistakes)
  string(REGEX MATCH "== ([0-9]+) +// (.*)" _ "${mistake}")
  set(number ${CMAKE_MATCH_1})
  set(words "${CMAKE_MATCH_2}")
  execute_process(COMMAND ${compile} -fsyntax-only -include ${library} -DMISTAKE=${number} ${SOURCE}
    ERROR_VARIABLE output)
  string(REGEX MATCH "error:[^\n]*" first_error "${output}")
  string(FIND "${first_error}" "${words}" place)
  string(REGEX MATCHALL "\n" lines "${output}")
  list(LENGTH lines length)
  if(place EQUAL -1 OR length GREATER 25)
    message(SEND_ERROR "Mistake ${number} should say \"${words}\" within 25 lines:\n${output}")
  endif()
endforeach()
file(REMOVE_RECURSE ${FOLDER})
