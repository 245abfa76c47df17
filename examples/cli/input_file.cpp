#include "cli/input_file.hpp"

#include <fmt/format.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>

#include "cli/errors.hpp"

namespace cli {

std::string read_input(const std::string& path, std::size_t most_bytes) {
  const auto cannot_read = [&](int error) {
    return BadInput(fmt::format("cannot read {}: {}", path, std::strerror(error)));
  };
  std::FILE* file = path == "-" ? stdin : std::fopen(path.c_str(), "rb");
  if (file == nullptr) throw cannot_read(errno);
  std::string text;
  std::array<char, 4096> block{};
  while (text.size() <= most_bytes && std::feof(file) == 0 && std::ferror(file) == 0) {
    text.append(block.data(), std::fread(block.data(), 1, block.size(), file));
  }
  const int error = std::ferror(file) != 0 ? errno : 0;
  if (file != stdin) std::fclose(file);
  if (error != 0) throw cannot_read(error);
  return text;
}

}  // namespace cli
