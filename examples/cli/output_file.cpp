#include "cli/output_file.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <odestep/files/atomic_file.hpp>
#include <system_error>
#include <utility>

#include "cli/errors.hpp"

namespace cli {
namespace {

namespace fs = std::filesystem;
using odestep::detail::files::with_links_followed;
using FileStatus = struct stat;

[[noreturn]] void fail(int error) { throw std::system_error(error, std::generic_category()); }

bool is_same_file(const FileStatus& a, const FileStatus& b) {
  return a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

// The standard stream that already leads to `file`, as with /dev/stdout. Replacing that file would
// cut the stream off.
std::FILE* standard_stream_to(const FileStatus& file) {
  FileStatus other{};
  if (stat("/dev/null", &other) == 0 && is_same_file(file, other)) return nullptr;
  for (std::FILE* stream : {stdout, stderr}) {
    if (fstat(fileno(stream), &other) == 0 && is_same_file(file, other)) return stream;
  }
  return nullptr;
}

mode_t usual_permissions() {
  const mode_t mask = umask(0);
  umask(mask);
  return 0666 & ~mask;
}

fs::path partial_name(const fs::path& target) {
  return fs::path(target).replace_extension(".partial" + target.extension().string());
}

}  // namespace

OutputFile::OutputFile(std::string name) : name_(std::move(name)) {
  if (name_.empty()) throw BadInput("the name of an output file is empty");
  try {
    open();
  } catch (const std::system_error& error) {
    throw BadInput(fmt::format("cannot write {}: {}", name_, error.code().message()));
  }
}

void OutputFile::open() {
  if (name_ == "-") {
    stream_ = stdout;
    return;
  }
  FileStatus old{};
  const bool exists = stat(name_.c_str(), &old) == 0;
  if (!exists && errno != ENOENT) fail(errno);
  if (exists) {
    stream_ = standard_stream_to(old);
    if (stream_ != nullptr) return;
    if (!S_ISREG(old.st_mode)) return adopt(std::fopen(name_.c_str(), "wb"));
    if (access(name_.c_str(), W_OK) != 0) fail(errno);  // a rename would ignore its protection
  }
  target_ = with_links_followed(name_);
  if (fs::is_directory(target_)) fail(EISDIR);
  temporary_.emplace(target_.parent_path());
  adopt(fdopen(temporary_->descriptor(), "wb"));
  fchmod(fileno(stream_), exists ? old.st_mode & 0777 : usual_permissions());
}

void OutputFile::adopt(std::FILE* file) {
  if (file == nullptr) fail(errno);
  owned_.reset(file);
  stream_ = file;
}

bool OutputFile::is_terminal() const { return isatty(fileno(stream_)) != 0; }

bool OutputFile::would_replace(const fs::path& path) const {
  std::error_code absent;
  if (target_.empty() || path.empty()) return false;
  const auto is_path = [&](const fs::path& name) {
    return fs::exists(path, absent) ? fs::equivalent(path, name, absent)
                                    : with_links_followed(path) == name;
  };
  return is_path(target_) || is_path(partial_name(target_));
}

bool OutputFile::write(std::string_view text) {
  if (write_error_ == 0 && std::fwrite(text.data(), 1, text.size(), stream_) != text.size()) {
    write_error_ = errno;
  }
  return write_error_ == 0;
}

void OutputFile::close() {
  const auto check = [this](int result) {
    if (result != 0 && write_error_ == 0) write_error_ = errno;
  };
  check(std::fflush(stream_));
  if (temporary_) check(fsync(fileno(stream_)));
  if (owned_) {
    check(std::fclose(owned_.release()));
    stream_ = nullptr;
  }
  if (write_error_ != 0) {
    throw std::system_error(write_error_, std::generic_category(),
                            "cannot write " + (name_ == "-" ? "standard output" : name_));
  }
}

void OutputFile::publish() {
  if (temporary_) temporary_->rename_to(target_);
}

void OutputFile::publish_as_partial() {
  if (!temporary_) return;
  const fs::path partial = partial_name(target_);
  temporary_->rename_to(partial);
  tell(fmt::format("{} was not written; the part before the failure is in {}", name_,
                   partial.string()));
}

}  // namespace cli
