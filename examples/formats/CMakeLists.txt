find_package(fmt REQUIRED)
find_package(Iconv REQUIRED)

add_library(odestep_formats STATIC cells.cpp matrix_market.cpp numbers.cpp peer_record.cpp
  record.cpp samples.cpp table_record.cpp text.cpp titles.cpp)
set_target_properties(odestep_formats PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_include_directories(odestep_formats PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/..)
target_link_libraries(odestep_formats PRIVATE odestep_program fmt::fmt Iconv::Iconv)
