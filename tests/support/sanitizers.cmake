# Which tests .ci/run gives to clang's sanitizers. For each kind, the target under_KIND builds them
# and the label KIND selects them.
add_custom_target(under_address)
add_custom_target(under_thread)

# Cases tagged [long] repeat the same code for many steps, and are left to the plain build.
if(CMAKE_CXX_FLAGS MATCHES -fsanitize=)
  set(is_sanitized TRUE)
  set(not_long "~[long]")
endif()

# sanitize(KIND PROGRAM TESTS... [ALSO_PLAIN])
# ODESTEP_LEAN_TESTS leaves them out of the plain build, unless they are ALSO_PLAIN.
function(sanitize kind program)
  cmake_parse_arguments(PARSE_ARGV 2 "" ALSO_PLAIN "" "")
  add_dependencies(under_${kind} ${program})
  set_property(TEST ${_UNPARSED_ARGUMENTS} APPEND PROPERTY LABELS ${kind})
  if(ODESTEP_LEAN_TESTS AND NOT _ALSO_PLAIN)
    set_target_properties(${program} PROPERTIES EXCLUDE_FROM_ALL ON)
    set_tests_properties(${_UNPARSED_ARGUMENTS} PROPERTIES DISABLED ON)
  endif()
endfunction()
