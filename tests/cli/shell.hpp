// Runs commands as a user types them, in an empty folder, with the built odestep on the path.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <vector>

struct Finished {
  int status = 0;  // the exit status, or 128 plus the signal
  std::string out;
  std::string err;
  long peak_kilobytes = 0;
};

class Shell {
 public:
  Shell();
  ~Shell();
  Shell(const Shell&) = delete;
  Shell& operator=(const Shell&) = delete;

  Finished run(const std::string& command) const { return wait_for(start(command)); }
  pid_t start(const std::string& command) const;
  Finished wait_for(pid_t process) const;

  std::filesystem::path path(const std::string& name) const { return root_ / "work" / name; }
  void write(const std::string& name, const std::string& text) const;
  std::string read(const std::string& name) const;
  std::vector<std::string> files() const;  // sorted, hidden ones too

 private:
  std::filesystem::path root_;
};

std::string read_file(const std::filesystem::path& path);
std::vector<std::string> split(const std::string& text, char separator);

// docs/command-line.md, followed by the pages docs/cli-*.md to which it leads.
std::string command_line_manual();

inline bool has(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}
