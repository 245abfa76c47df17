# peer::heyoka: taylor.cpp as a shared library, built by the g++ that comes with heyoka.
set(prefix ${ODESTEP_HEYOKA_PREFIX})
set(view ${CMAKE_CURRENT_BINARY_DIR}/heyoka)
set(bridge ${view}/libbench_taylor.so)

# heyoka needs the prefix's newer C++ runtime, and a process has only one. The loader is shown links
# to that alone, so that the program's other libraries stay the system's.
file(MAKE_DIRECTORY ${view})
foreach(runtime libstdc++.so.6 libgcc_s.so.1)
  file(CREATE_LINK ${prefix}/lib/${runtime} ${view}/${runtime} SYMBOLIC)
endforeach()

add_custom_command(OUTPUT ${bridge}
  COMMAND ${prefix}/bin/x86_64-conda-linux-gnu-g++ -std=c++23 ${timing_flags} -Wall -Wextra
    -shared -fPIC -I${PROJECT_SOURCE_DIR}/benchmarks -isystem ${prefix}/include
    -MMD -MF ${bridge}.d ${CMAKE_CURRENT_LIST_DIR}/taylor.cpp -o ${bridge}
    -L${prefix}/lib -Wl,-rpath,${prefix}/lib
    -lheyoka -lfmt -lmp++ -lmpfr -lgmp -lboost_serialization
  DEPENDS ${CMAKE_CURRENT_LIST_DIR}/taylor.cpp
  DEPFILE ${bridge}.d
  COMMENT "Building heyoka's side with its own compiler"
  VERBATIM)
add_custom_target(heyoka_bridge DEPENDS ${bridge})

file(STRINGS ${prefix}/include/heyoka/config.hpp version REGEX "HEYOKA_VERSION_STRING")
string(REGEX MATCH "[0-9.]+" version "${version}")
add_peer(heyoka ${version} ${bridge} ${view}/libstdc++.so.6)
add_dependencies(peer::heyoka heyoka_bridge)
# Or the linker reads heyoka's libraries, and warns of their fmt, whose symbols differ from ours.
target_link_options(peer::heyoka INTERFACE LINKER:--allow-shlib-undefined)
