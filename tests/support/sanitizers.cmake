# Which tests .ci/run gives to clang's sanitizers. For each kind, the target under_KIND builds them
# and the label KIND selects them.
add_custom_target(under_address)
add_custom_target(under_thread)

# Cases tagged [long] repeat the same code for many steps, and are left to the plain build.
if(CMAKE_CXX_FLAGS MATCHES -fsanitize=)
  set(is_sanitized TRUE)
  set(not_long "~[long]")
endif()

# Adds PROGRAM's sources to the one translation unit of GROUP, so that the templates which they
# share are instrumented once.
function(join_sanitized kind group program)
  if(NOT TARGET ${group}_test)
    add_executable(${group}_test)
    set_target_properties(${group}_test PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
    target_link_libraries(${group}_test PRIVATE odestep_test_main odestep_shared)
    add_test(NAME ${group} COMMAND ${group}_test)
    set_tests_properties(${group} PROPERTIES LABELS ${kind} COST 10)
    add_dependencies(under_${kind} ${group}_test)
  endif()
  get_target_property(sources ${program} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    target_sources(${group}_test PRIVATE ${source})
  endforeach()
  get_target_property(libraries ${program} LINK_LIBRARIES)
  target_link_libraries(${group}_test PRIVATE ${libraries})
endfunction()

# sanitize(KIND PROGRAM TESTS... [ALSO_PLAIN] [JOINING GROUP])
# ODESTEP_LEAN_TESTS leaves them out of the plain build, unless they are ALSO_PLAIN.
function(sanitize kind program)
  cmake_parse_arguments(PARSE_ARGV 2 "" ALSO_PLAIN JOINING "")
  if(is_sanitized AND _JOINING)
    join_sanitized(${kind} ${_JOINING} ${program})
    return()
  endif()
  add_dependencies(under_${kind} ${program})
  set_property(TEST ${_UNPARSED_ARGUMENTS} APPEND PROPERTY LABELS ${kind})
  if(ODESTEP_LEAN_TESTS AND NOT _ALSO_PLAIN)
    set_target_properties(${program} PROPERTIES EXCLUDE_FROM_ALL ON)
    set_tests_properties(${_UNPARSED_ARGUMENTS} PROPERTIES DISABLED ON)
  endif()
endfunction()
