# Each peer is optional. For each one found there is a target peer::NAME.
set(ODESTEP_PEER_PREFIX "" CACHE PATH "conda-forge prefix that holds SUNDIALS")
set(ODESTEP_HEYOKA_PREFIX "" CACHE PATH "conda-forge prefix that holds heyoka and its g++")
set(ODESTEP_ROBOTICS_PREFIX "" CACHE PATH "conda-forge prefix that holds Pinocchio and MuJoCo")

set(peer_versions "Eigen ${Eigen3_VERSION}")
set(missing_peers "")

function(add_peer name version)
  add_library(peer::${name} INTERFACE IMPORTED)
  target_link_libraries(peer::${name} INTERFACE ${ARGN})
  set(peer_versions ${peer_versions} "${name} ${version}" PARENT_SCOPE)
endfunction()

find_package(Boost QUIET CONFIG)
if(TARGET Boost::headers)
  add_peer(odeint ${Boost_VERSION} Boost::headers)
else()
  list(APPEND missing_peers odeint)
endif()

find_package(GSL QUIET)
if(TARGET GSL::gsl)
  add_peer(gsl ${GSL_VERSION} GSL::gsl)
else()
  list(APPEND missing_peers gsl)
endif()

# Only from the prefix: Debian 12's build is not optimised, and timing it would flatter us.
# The prefix also holds a libstdc++ and other libraries' headers, so the compiler and the loader are
# shown a folder of links to SUNDIALS' files alone.
if(ODESTEP_PEER_PREFIX AND EXISTS ${ODESTEP_PEER_PREFIX}/include/sundials/sundials_config.h)
  set(view ${CMAKE_CURRENT_BINARY_DIR}/sundials)
  file(MAKE_DIRECTORY ${view}/include ${view}/lib)
  set(patterns include/sun* include/cvode* include/arkode include/nvector include/suitesparse
    lib/libsundials_* lib/lib*amd.* lib/libbtf.* lib/libklu.* lib/libsuitesparseconfig.*)
  list(TRANSFORM patterns PREPEND ${ODESTEP_PEER_PREFIX}/)
  file(GLOB entries RELATIVE ${ODESTEP_PEER_PREFIX} ${patterns})
  foreach(entry IN LISTS entries)
    file(CREATE_LINK ${ODESTEP_PEER_PREFIX}/${entry} ${view}/${entry} SYMBOLIC)
  endforeach()

  file(STRINGS ${view}/include/sundials/sundials_config.h version REGEX "SUNDIALS_VERSION \"")
  string(REGEX MATCH "[0-9.]+" version "${version}")
  set(libraries cvode arkode nvecserial sunlinsolklu core)
  list(TRANSFORM libraries REPLACE ".+" "${view}/lib/libsundials_\\0${CMAKE_SHARED_LIBRARY_SUFFIX}")
  add_peer(sundials ${version} ${libraries} ${CMAKE_DL_LIBS})
  target_compile_definitions(peer::sundials INTERFACE
    BENCH_CVODES_LIBRARY="${view}/lib/libsundials_cvodes${CMAKE_SHARED_LIBRARY_SUFFIX}")
  target_include_directories(peer::sundials INTERFACE ${view}/include ${view}/include/suitesparse)
  target_link_options(peer::sundials INTERFACE LINKER:-rpath-link,${ODESTEP_PEER_PREFIX}/lib)
else()
  list(APPEND missing_peers sundials)
endif()

if(ODESTEP_HEYOKA_PREFIX AND EXISTS ${ODESTEP_HEYOKA_PREFIX}/include/heyoka/config.hpp)
  include(${CMAKE_CURRENT_LIST_DIR}/heyoka/bridge.cmake)
else()
  list(APPEND missing_peers heyoka)
endif()

# Of this prefix too, the compiler sees only the two libraries' own headers.
if(ODESTEP_ROBOTICS_PREFIX AND EXISTS ${ODESTEP_ROBOTICS_PREFIX}/include/mujoco AND TARGET Boost::headers)
  set(view ${CMAKE_CURRENT_BINARY_DIR}/robotics)
  file(MAKE_DIRECTORY ${view})
  foreach(peer pinocchio mujoco)
    file(CREATE_LINK ${ODESTEP_ROBOTICS_PREFIX}/include/${peer} ${view}/${peer} SYMBOLIC)
    file(GLOB record ${ODESTEP_ROBOTICS_PREFIX}/conda-meta/lib${peer}-*.json)
    string(REGEX REPLACE ".*/lib${peer}-([0-9.]+)-.*" "\\1" version "${record}")
    add_peer(${peer} ${version} Boost::headers ${CMAKE_DL_LIBS})
    target_include_directories(peer::${peer} INTERFACE ${view})
  endforeach()
  target_compile_definitions(peer::pinocchio
    INTERFACE BOOST_MPL_LIMIT_LIST_SIZE=30 BOOST_MPL_LIMIT_VECTOR_SIZE=30)
  target_compile_definitions(peer::mujoco
    INTERFACE BENCH_MUJOCO_LIBRARY="${ODESTEP_ROBOTICS_PREFIX}/lib/libmujoco.so")
else()
  list(APPEND missing_peers pinocchio mujoco)
endif()
