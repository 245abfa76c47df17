// Work space that lasts from call to call, for code that any thread may run on a shared model.
#pragma once

#include <memory>
#include <utility>
#include <vector>

namespace odestep::detail {

/// Holds one of this thread's spare X. A call within a call gets another.
template <class X>
class Pooled {
 public:
  Pooled() {
    if (spares().empty()) spares().push_back(std::make_unique<X>());
    own_ = std::move(spares().back());
    spares().pop_back();
  }
  Pooled(const Pooled&) = delete;
  Pooled& operator=(const Pooled&) = delete;
  ~Pooled() { spares().push_back(std::move(own_)); }

  X& operator*() const { return *own_; }
  X* operator->() const { return own_.get(); }

 private:
  static std::vector<std::unique_ptr<X>>& spares() {
    static thread_local std::vector<std::unique_ptr<X>> list;
    return list;
  }

  std::unique_ptr<X> own_;
};

}  // namespace odestep::detail
