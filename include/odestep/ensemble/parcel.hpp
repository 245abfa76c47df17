// Members' values as bytes, for another process of the same program on the same kind of machine.
#pragma once

#include <cstddef>
#include <cstring>
#include <functional>
#include <mutex>
#include <set>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "../solve/solve.hpp"

namespace odestep::detail {

/// A reason is a pointer to a literal, which means nothing in another process. This one lasts too.
inline const char* lasting_copy(std::string_view text) {
  static std::mutex mutex;
  static std::set<std::string, std::less<>> texts;
  const std::lock_guard lock(mutex);
  const auto found = texts.find(text);
  return (found != texts.end() ? found : texts.emplace(text).first)->c_str();
}

/// pass(x) appends x if the parcel is being packed, and otherwise reads it, so that one list of
/// fields serves both ways.
template <bool Packs>
class Parcel {
 public:
  std::vector<char> bytes;

  template <class Value>
  void pass(Value& value) {
    if constexpr (EigenDense<Value>) {
      const Index rows = passed(value.rows());
      value.resize(rows, passed(value.cols()));
      for (Index i = 0; i < value.size(); ++i) pass(value.data()[i]);
    } else {
      // Not "trivially copyable", which would refuse a pair, or a struct with a fixed-size vector.
      static_assert(std::is_trivially_destructible_v<Value> && !std::is_polymorphic_v<Value> &&
                        !std::is_pointer_v<Value>,
                    "odestep: over MPI, a member's value is a Result, a number, a plain struct, an "
                    "Eigen matrix, or a std::vector of one of those");
      pass_bytes(&value, sizeof value);
    }
  }

  template <class Item>
  void pass(std::vector<Item>& items) {
    items.resize(passed(items.size()));
    for (Item& item : items) pass(item);
  }

  void pass(const char*& reason) {
    const std::size_t length = passed(Packs ? std::strlen(reason) : 0);
    if constexpr (Packs) {
      bytes.insert(bytes.end(), reason, reason + length);
    } else {
      reason = lasting_copy({bytes.data() + read_, length});
      read_ += length;
    }
  }

  template <class Time>
  void pass(Outcome<Time>& outcome) {
    pass_all(outcome.status, outcome.reason, outcome.t);
  }
  template <class State>
  void pass(EventRecord<State>& record) {
    pass_all(record.t, record.y, record.index, record.crossing, record.action);
  }
  template <class State>
  void pass(Result<State>& run) {
    pass_all(run.status, run.reason, run.t, run.y, run.stats, run.events);
  }

  template <class... Values>
  void pass_all(Values&... values) {
    (pass(values), ...);
  }

 private:
  template <class Number>
  Number passed(Number number) {
    pass_bytes(&number, sizeof number);
    return number;
  }

  void pass_bytes(void* place, std::size_t size) {
    if constexpr (Packs) {
      bytes.insert(bytes.end(), static_cast<char*>(place), static_cast<char*>(place) + size);
    } else {
      std::memcpy(place, bytes.data() + read_, size);
      read_ += size;
    }
  }

  std::size_t read_ = 0;
};

}  // namespace odestep::detail
