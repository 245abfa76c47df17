#pragma once

#include <array>
#include <csignal>
#include <string>

namespace cli {

// While one exists, a signal that ends the program, such as Ctrl-C, first writes this text.
class LastWords {
 public:
  LastWords(int descriptor, std::string text);
  ~LastWords();
  LastWords(const LastWords&) = delete;
  LastWords& operator=(const LastWords&) = delete;

 private:
  static constexpr std::array<int, 4> signals{SIGINT, SIGTERM, SIGHUP, SIGXCPU};

  static void write_and_die(int signal);

  int descriptor_;
  std::string text_;
  std::array<void (*)(int), signals.size()> earlier_handlers_{};
};

}  // namespace cli
