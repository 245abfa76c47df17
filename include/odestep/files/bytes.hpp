// Reads a file into memory.
#pragma once

#include <array>
#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <system_error>

namespace odestep::detail::files {

struct CloseStream {
  void operator()(std::FILE* stream) const { std::fclose(stream); }
};
using Stream = std::unique_ptr<std::FILE, CloseStream>;

inline std::error_code last_error() { return {errno != 0 ? errno : EIO, std::generic_category()}; }

/// Stops just past `most` bytes, so that an endless input can be refused too.
inline std::error_code read_bytes(std::FILE* stream, std::size_t most, std::string& bytes) {
  std::array<char, 4096> block{};
  while (bytes.size() <= most && std::feof(stream) == 0) {
    const std::size_t count = std::fread(block.data(), 1, block.size(), stream);
    if (std::ferror(stream) != 0) return last_error();
    bytes.append(block.data(), count);
  }
  return {};
}

inline std::error_code read_bytes(const std::filesystem::path& path, std::size_t most,
                                  std::string& bytes) {
  const Stream stream(std::fopen(path.string().c_str(), "rb"));
  return stream ? read_bytes(stream.get(), most, bytes) : last_error();
}

inline std::string cannot_read(const std::filesystem::path& path, std::error_code error) {
  return "cannot read " + path.string() + ": " + error.message();
}

}  // namespace odestep::detail::files
