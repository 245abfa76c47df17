#include "harness/program.hpp"

#include <array>
#include <cstddef>
#include <cstdio>
#include <sstream>
#include <stdexcept>

namespace bench {

Numbers numbers_from(const std::string& command) {
  std::FILE* const pipe = popen(command.c_str(), "r");
  if (pipe == nullptr) throw std::runtime_error("could not start " + command);
  std::stringstream text;
  std::array<char, 4096> buffer{};
  while (const std::size_t size = std::fread(buffer.data(), 1, buffer.size(), pipe))
    text.write(buffer.data(), static_cast<std::streamsize>(size));
  if (pclose(pipe) != 0) throw std::runtime_error("could not run " + command);

  Numbers numbers;
  for (double number = 0; text >> number;) numbers.push_back(number);
  if (!text.eof()) throw std::runtime_error("more than numbers came from " + command);
  return numbers;
}

}  // namespace bench
