#pragma once

#include <chrono>

namespace cli {

// Appears on standard error once work has gone on for a while, and is erased when it ends.
class ProgressBar {
 public:
  static bool has_terminal();

  explicit ProgressBar(const char* purpose = "") : purpose_(purpose) {}
  ~ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  void update(double fraction_done);

 private:
  using Clock = std::chrono::steady_clock;

  const char* purpose_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point next_drawing_ = start_ + std::chrono::milliseconds(500);
  bool drawn_ = false;
};

}  // namespace cli
