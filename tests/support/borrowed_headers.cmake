# Catch2 2 and nlohmann's JSON for another system. Both are headers alone, but the host's include
# folder would bring the host's C library with it, and Catch2's main() must be compiled.
set(borrowed ${CMAKE_CURRENT_BINARY_DIR}/borrowed)
file(MAKE_DIRECTORY ${borrowed})
foreach(header catch2/catch.hpp nlohmann/json.hpp)
  cmake_path(GET header PARENT_PATH library)
  find_path(${library}_FOLDER ${header} PATHS /usr/include /usr/local/include
    NO_CMAKE_FIND_ROOT_PATH REQUIRED)
  file(CREATE_LINK ${${library}_FOLDER}/${library} ${borrowed}/${library} SYMBOLIC)
endforeach()
if(WIN32 AND EXISTS /usr/include/xbyak)
  file(CREATE_LINK /usr/include/xbyak ${borrowed}/xbyak SYMBOLIC)
endif()

file(CONFIGURE OUTPUT catch_main.cpp CONTENT "#define CATCH_CONFIG_MAIN\n#include <catch2/catch.hpp>\n")
add_library(odestep_catch_main STATIC ${CMAKE_CURRENT_BINARY_DIR}/catch_main.cpp)
target_include_directories(odestep_catch_main SYSTEM PUBLIC ${borrowed})
target_compile_features(odestep_catch_main PUBLIC cxx_std_20)
target_compile_options(odestep_catch_main PRIVATE ${unoptimised})
