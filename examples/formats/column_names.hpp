// What a table's header says about its columns.
#pragma once

#include <string_view>

namespace formats {

bool names_time(std::string_view cell);
bool names_acceleration(std::string_view cell);

// Such as "sample" or "index", or no name at all.
bool names_row_number(std::string_view cell);

// A displacement or a velocity, by its name or by its unit.
bool names_other_motion(std::string_view cell);

}  // namespace formats
