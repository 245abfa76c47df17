// What the text above a record's numbers says about them.
#pragma once

#include <string_view>

#include "formats/text.hpp"

namespace formats {

// Of a column's name, or of its unit.
bool names_time(std::string_view name);
bool names_acceleration(std::string_view name);
// Of a time's name: "time" and "timestamp (s)" do, but "timestamp" and "time step" do not.
bool implies_seconds(std::string_view name);
// Such as "ax", "NS" or "north (g)".
bool names_component(std::string_view name);
// What the column is, if it is no time in seconds, or no acceleration. Otherwise null.
const char* other_than_seconds(std::string_view name);
const char* other_than_acceleration(std::string_view name);

// The same for a whole line, which may mention other quantities in passing.
const char* other_subject(std::string_view title);

}  // namespace formats
