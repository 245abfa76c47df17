#pragma once

#include <cstddef>
#include <string>

namespace cli {

// The bytes of a file, or of standard input for "-". It stops just past `most_bytes`, so that an
// endless input can be refused too. Throws BadInput.
std::string read_input(const std::string& path, std::size_t most_bytes);

inline std::string input_name(const std::string& path) {
  return path == "-" ? "standard input" : path;
}

}  // namespace cli
