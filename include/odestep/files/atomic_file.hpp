// Writes a file whole, or not at all.
#pragma once

#ifndef _WIN32
#include <unistd.h>
#endif

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>

#include "bytes.hpp"

namespace odestep::detail::files {

/// Follows a link even if its target is not there yet. The links form no loop.
inline std::filesystem::path with_links_followed(std::filesystem::path path) {
  namespace fs = std::filesystem;
  while (fs::is_symlink(path)) path = path.parent_path() / fs::read_symlink(path);
  return fs::weakly_canonical(fs::absolute(path));
}

/// A regular file is written under another name, and takes its place only at `commit`. Devices and
/// pipes are written directly. Throws std::system_error.
class AtomicFile {
 public:
  AtomicFile() = default;
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile() {
    owned_.reset();
    std::error_code ignored;
    if (!temporary_.empty()) std::filesystem::remove(temporary_, ignored);
  }

  void open(const std::filesystem::path& path) {
    namespace fs = std::filesystem;
    const fs::file_status old = fs::status(path);
    stream_ = standard_stream_to(path);
    if (stream_ != nullptr) return;
    if (fs::exists(old)) {
      // A rename would ignore the file's protection. Opening it to append changes nothing.
      owned_.reset(std::fopen(path.string().c_str(), "ab"));
      require(owned_ != nullptr);
    }
    if (!fs::exists(old) || fs::is_regular_file(old)) {
      target_ = with_links_followed(path);
      open_temporary();
      std::error_code unsupported;
      if (fs::exists(old)) fs::permissions(temporary_, old.permissions(), unsupported);
    }
    stream_ = owned_.get();
  }

  bool write(std::string_view text) {
    require(std::fwrite(text.data(), 1, text.size(), stream_) == text.size());
    return true;
  }

  void commit() {
    require(std::fflush(stream_) == 0);
    if (temporary_.empty()) return;
#ifndef _WIN32
    require(fsync(fileno(stream_)) == 0);
#endif
    require(std::fclose(owned_.release()) == 0);
    std::filesystem::rename(temporary_, target_);
    temporary_.clear();
  }

 private:
  static void require(bool has_succeeded) {
    if (!has_succeeded) throw std::system_error(last_error());
  }

  /// Replacing a file that a standard stream is redirected to would cut the stream off.
  static std::FILE* standard_stream_to(const std::filesystem::path& path) {
    std::error_code absent;
    if (path == "/dev/stdout" || std::filesystem::equivalent(path, "/dev/stdout", absent))
      return stdout;
    return std::filesystem::equivalent(path, "/dev/stderr", absent) ? stderr : nullptr;
  }

  /// The mode x fails on a name that is taken, so other writers in the folder are safe.
  void open_temporary() {
    for (int number = 0; temporary_.empty(); ++number) {
      const auto name = target_.parent_path() / (".odestep-" + std::to_string(number));
      owned_.reset();
      owned_.reset(std::fopen(name.string().c_str(), "wbx"));
      require(owned_ != nullptr || errno == EEXIST);
      if (owned_) temporary_ = name;
    }
  }

  std::filesystem::path target_;
  std::filesystem::path temporary_;
  Stream owned_;
  std::FILE* stream_ = nullptr;
};

}  // namespace odestep::detail::files
