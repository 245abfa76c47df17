#include "cli/temporary_file.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <system_error>

namespace cli {
namespace {

// What a signal handler may read: no locks and no heap.
std::array<std::atomic<const char*>, 8> open_paths;

void remove_all_and_die(int signal) {
  for (const auto& slot : open_paths) {
    if (const char* path = slot) unlink(path);
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void catch_fatal_signals() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE}) {
    // A signal that the caller ignores, as nohup does, stays ignored.
    if (std::signal(signal, remove_all_and_die) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

}  // namespace

TemporaryFile::TemporaryFile(const std::filesystem::path& folder)
    : path_(folder / ".odestep-XXXXXX") {
  auto* slot = std::find(open_paths.begin(), open_paths.end(), nullptr);
  if (slot == open_paths.end()) throw std::system_error(EMFILE, std::generic_category());
  catch_fatal_signals();
  *slot = path_.c_str();
  descriptor_ = mkstemp(path_.data());
  if (descriptor_ < 0) {
    *slot = nullptr;
    throw std::system_error(errno, std::generic_category());
  }
}

TemporaryFile::~TemporaryFile() {
  if (path_.empty()) return;
  unlink(path_.c_str());
  forget();
}

void TemporaryFile::rename_to(const std::filesystem::path& target) {
  std::filesystem::rename(path_, target);
  forget();
}

void TemporaryFile::forget() {
  *std::find(open_paths.begin(), open_paths.end(), path_.c_str()) = nullptr;
  path_.clear();
}

}  // namespace cli
