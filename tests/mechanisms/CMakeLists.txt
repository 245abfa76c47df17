add_test_program(mechanisms contacts_test.cpp linkages_test.cpp multibody_test.cpp
  switches_test.cpp)
set_target_properties(mechanisms_test PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(mechanisms_test PRIVATE ${unforced_inlining})
target_link_libraries(mechanisms_test PRIVATE odestep_shared)

if(NOT CMAKE_CROSSCOMPILING)
  find_package(tinyxml2 REQUIRED)
  target_sources(mechanisms_test PRIVATE urdf_test.cpp)
  target_link_libraries(mechanisms_test PRIVATE tinyxml2::tinyxml2)
  add_data_test(robots_data mechanisms_test "[robots]")
endif()
