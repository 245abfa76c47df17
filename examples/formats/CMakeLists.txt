find_package(FastFloat REQUIRED)
find_package(fmt REQUIRED)
find_package(Iconv REQUIRED)

add_library(odestep_formats STATIC column_names.cpp matrix_market.cpp numbers.cpp peer_record.cpp
  record.cpp table_record.cpp text.cpp)
set_target_properties(odestep_formats PROPERTIES UNITY_BUILD ON)
target_include_directories(odestep_formats PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/..)
target_link_libraries(odestep_formats
  PRIVATE odestep_program FastFloat::fast_float fmt::fmt Iconv::Iconv)
