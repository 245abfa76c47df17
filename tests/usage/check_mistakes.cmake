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
file(WRITE ${library} "#include <odestep/ensemble.hpp>\n#include <odestep/sensitivities.hpp>\n")
execute_process(COMMAND ${compile} -x c++-header ${library} -o ${library}.gch
  COMMAND_ERROR_IS_FATAL ANY)

file(STRINGS ${CMAKE_CURRENT_LIST_DIR}/../../docs/combinations.md refusals REGEX "^\\| [0-9]+ \\|")
foreach(refusal IN LISTS refusals)
  string(REGEX MATCH "^\\| ([0-9]+) \\| ([^|]+) \\|" _ "${refusal}")
  set(label "// refusal ${CMAKE_MATCH_1}")
  set(words "// ${CMAKE_MATCH_2}")
  if(NOT mistakes MATCHES "${label}(;|$)")
    message(SEND_ERROR "${SOURCE} has no mistake marked ${label}")
  endif()
  list(TRANSFORM mistakes REPLACE "${label}$" "${words}")
endforeach()

foreach(mistake IN LISTS mistakes)
  string(REGEX MATCH "== ([0-9]+) +// (.*)" _ "${mistake}")
  set(number ${CMAKE_MATCH_1})
  set(words "${CMAKE_MATCH_2}")
  execute_process(COMMAND ${compile} -fsyntax-only -include ${library} -DMISTAKE=${number} ${SOURCE}
    ERROR_VARIABLE output)
  string(REGEX MATCH "error:[^\n]*" first_error "${output}")
  string(FIND "${first_error}" "${words}" place)
  # g++ prints its backtrace before the error, and clang after it, where its length does no harm.
  if(output MATCHES "([0-9]+) errors? generated")
    set(length ${CMAKE_MATCH_1})
    set(limit 2)
    set(unit errors)
  else()
    string(REGEX MATCHALL "\n" lines "${output}")
    list(LENGTH lines length)
    set(limit 25)
    set(unit lines)
  endif()
  # Given a concept, g++ buries the message under an account of it.
  if(output MATCHES "constraints not satisfied")
    message(SEND_ERROR "Mistake ${number} should assert a named bool, not a concept:\n${output}")
  endif()
  if(place EQUAL -1 OR length GREATER limit)
    message(SEND_ERROR
      "Mistake ${number} should say \"${words}\" within ${limit} ${unit}:\n${output}")
  endif()
endforeach()
file(REMOVE_RECURSE ${FOLDER})
