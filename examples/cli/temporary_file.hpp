#pragma once

#include <filesystem>
#include <string>

namespace cli {

// A new file that is removed again, also when a signal ends the program, unless it is renamed.
class TemporaryFile {
 public:
  // Throws std::system_error. The caller closes descriptor().
  explicit TemporaryFile(const std::filesystem::path& folder);
  ~TemporaryFile();
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;

  int descriptor() const { return descriptor_; }
  void rename_to(const std::filesystem::path& target);

 private:
  void forget();

  std::string path_;
  int descriptor_ = -1;
};

}  // namespace cli
