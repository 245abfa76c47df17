#include "shell.hpp"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <set>
#include <sstream>
#include <stdexcept>

namespace fs = std::filesystem;

Shell::Shell() {
  std::string name = fs::temp_directory_path() / "odestep-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
  root_ = name;
  fs::create_directory(path(""));
}

Shell::~Shell() {
  std::error_code ignored;
  fs::remove_all(root_, ignored);
}

pid_t Shell::start(const std::string& command) const {
  const std::string script = "cd '" + path("").string() + "' || exit 99\n" +
                             "exec </dev/null >../out 2>../err\n"
                             "PATH='" ODESTEP_CLI_DIR "':$PATH\n" +
                             command;
  const pid_t process = fork();
  if (process < 0) throw std::runtime_error("cannot start a process");
  if (process == 0) {
    for (const int signal : {SIGINT, SIGPIPE}) std::signal(signal, SIG_DFL);
    execl("/bin/sh", "sh", "-c", script.c_str(), nullptr);
    _exit(127);
  }
  return process;
}

Finished Shell::wait_for(pid_t process) const {
  int status = 0;
  rusage usage{};
  if (wait4(process, &status, 0, &usage) != process) throw std::runtime_error("lost a process");
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
          read_file(root_ / "out"), read_file(root_ / "err"), usage.ru_maxrss};
}

void Shell::write(const std::string& name, const std::string& text) const {
  std::ofstream(path(name), std::ios::binary) << text;
}

std::string Shell::read(const std::string& name) const { return read_file(path(name)); }

std::vector<std::string> Shell::files() const {
  std::vector<std::string> names;
  for (const auto& entry : fs::directory_iterator(path("")))
    names.push_back(entry.path().filename());
  std::sort(names.begin(), names.end());
  return names;
}

std::string read_file(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path.string());
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

std::string command_line_manual() {
  const fs::path docs = ODESTEP_SOURCE_DIR "/docs";
  std::set<fs::path> pages;
  for (const auto& entry : fs::directory_iterator(docs)) {
    const std::string name = entry.path().filename();
    if (name.starts_with("cli-") && name.ends_with(".md")) pages.insert(entry.path());
  }
  std::string text = read_file(docs / "command-line.md");
  for (const fs::path& page : pages) text += '\n' + read_file(page);
  return text;
}
