#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "cli/temporary_file.hpp"

namespace cli {

// Where a result goes. A regular file is written under another name and takes its place only when
// it is whole. "-" is standard output; devices and pipes are written directly.
class OutputFile {
 public:
  // Throws BadInput if `name` cannot be written.
  explicit OutputFile(std::string name);

  bool is_standard_output() const { return stream_ == stdout; }
  bool is_terminal() const;
  bool would_replace(const std::filesystem::path& path) const;
  const std::string& name() const { return name_; }

  // False once a write has failed; close() then throws the cause.
  bool write(std::string_view text);
  void close();

  // After close(): puts the file in its place, or beside it as NAME.partial.EXTENSION.
  void publish();
  void publish_as_partial();

 private:
  struct Close {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  void open();
  void adopt(std::FILE* file);

  std::string name_;
  std::filesystem::path target_;  // with links followed; empty unless it is a regular file
  std::optional<TemporaryFile> temporary_;
  std::unique_ptr<std::FILE, Close> owned_;
  std::FILE* stream_ = nullptr;
  int write_error_ = 0;
};

}  // namespace cli
