#include "cli/last_words.hpp"

#include <unistd.h>

#include <atomic>
#include <string_view>
#include <utility>

namespace cli {
namespace {

std::atomic<const LastWords*> pending_words;

}  // namespace

LastWords::LastWords(int descriptor, std::string text)
    : descriptor_(descriptor), text_(std::move(text)) {
  pending_words = this;
  for (std::size_t i = 0; i < signals.size(); ++i) {
    earlier_handlers_[i] = std::signal(signals[i], write_and_die);
    // A signal that the caller ignores, as nohup does, stays ignored.
    if (earlier_handlers_[i] == SIG_IGN) std::signal(signals[i], SIG_IGN);
  }
}

LastWords::~LastWords() {
  for (std::size_t i = 0; i < signals.size(); ++i) std::signal(signals[i], earlier_handlers_[i]);
  pending_words = nullptr;
}

void LastWords::write_and_die(int signal) {
  if (const LastWords* words = pending_words.exchange(nullptr)) {
    for (std::string_view rest = words->text_; !rest.empty();) {
      const ssize_t written = write(words->descriptor_, rest.data(), rest.size());
      if (written <= 0) break;
      rest.remove_prefix(static_cast<std::size_t>(written));
    }
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace cli
