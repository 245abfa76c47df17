#include "cli/progress_bar.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cmath>
#include <cstdio>
#include <string>

namespace cli {
namespace {

constexpr int bar_width = 30;
constexpr int line_width = 78;

void overwrite_line(const std::string& text) {
  std::fputs(fmt::format("\r{:{}}\r", text, line_width).c_str(), stderr);
}

std::string in_words(double seconds) {
  if (seconds < 120) return fmt::format("{:.0f} s", std::ceil(seconds));
  if (seconds < 7200) return fmt::format("{:.0f} min", seconds / 60);
  return fmt::format("{:.3g} h", seconds / 3600);
}

}  // namespace

bool ProgressBar::has_terminal() { return isatty(STDERR_FILENO) != 0; }

ProgressBar::~ProgressBar() {
  if (drawn_) overwrite_line("");
}

void ProgressBar::update(double fraction_done) {
  const auto now = Clock::now();
  if (now < next_drawing_ || fraction_done <= 0) return;
  next_drawing_ = now + std::chrono::milliseconds(100);
  drawn_ = true;
  const double elapsed = std::chrono::duration<double>(now - start_).count();
  const std::string filled(static_cast<std::size_t>(fraction_done * bar_width), '#');
  overwrite_line(fmt::format("[{:.<{}}] {:3.0f}%  {} left {}", filled, bar_width,
                             std::floor(100 * fraction_done),
                             in_words(elapsed / fraction_done - elapsed), purpose_));
}

}  // namespace cli
