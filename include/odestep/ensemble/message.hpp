// Members' values as bytes, for another process of the same program on the same kind of machine.
#pragma once

#include <cstddef>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <vector>

#include "../core/lasting_copy.hpp"
#include "../solve/solve.hpp"
#include "fields.hpp"

namespace odestep::detail {

template <class T>
concept HasReason = std::is_same_v<decltype(T::reason), const char*>;

/// Whether T's bytes would mean nothing in another process.
template <class T>
struct HoldsAddress
    : std::bool_constant<std::is_pointer_v<T> || HasReason<T> || refers_elsewhere<T>> {};

/// The same for a part of Whole, but for the base from which it has its `reason`.
template <class Whole>
struct BesideReason {
  template <class T>
  struct Test : std::bool_constant<contains<HoldsAddress, T>() &&
                                   !(std::is_base_of_v<T, Whole> && HasReason<T>)> {};
};

/// pass(x) appends x to a message that is outgoing, and reads it from one that has come in, so that
/// one list of fields serves both ways.
template <bool Outgoing>
struct Message {
  std::string bytes;
  std::size_t bytes_read = 0;

  template <class Value>
  void pass(Value& value) {
    if constexpr (std::is_array_v<Value> || (TupleLike<Value> && std::is_aggregate_v<Value>)) {
      for (auto& item : value) pass(item);  // a plain array or a std::array
    } else if constexpr (!contains<HoldsAddress, Value>()) {
      pass_bytes(&value, sizeof value);
    } else if constexpr (TupleLike<Value>) {
      pass_each(value);
    } else if constexpr (Decomposable<Value>) {
      pass_each(tie_fields(value));
    } else {
      constexpr bool only_reason = HasReason<Value> && !refers_elsewhere<Value> &&
                                   !has_field<BesideReason<Value>::template Test, Value>();
      static_assert(only_reason,
                    "odestep: over MPI, a member's value is made of results, numbers, strings and "
                    "Eigen matrices, in vectors, tuples or plain structs of up to 16 fields");
      if constexpr (only_reason) {
        const char* reason = value.reason;
        pass_bytes(&value, sizeof value);
        pass(reason);
        value.reason = reason;
      }
    }
  }

  template <EigenDense Matrix>
  requires(!EigenView<Matrix>) void pass(Matrix& matrix) {
    const Index rows = passed(matrix.rows());
    matrix.resize(rows, passed(matrix.cols()));
    for (Index i = 0; i < matrix.size(); ++i) pass(matrix.data()[i]);
  }

  template <class Item>
  void pass(std::vector<Item>& items) {
    items.resize(passed(items.size()));
    for (Item& item : items) pass(item);
  }

  template <class Item>
  void pass(std::optional<Item>& item) {
    if (!passed(item.has_value())) return item.reset();
    if (!item) item = Item{};
    pass(*item);
  }

  void pass(std::string& text) {
    text.resize(passed(text.size()));
    pass_bytes(text.data(), text.size());
  }

  /// A pointer to a literal means nothing in another process.
  void pass(const char*& reason) {
    if (passed(reason == nullptr)) {
      reason = nullptr;
      return;
    }
    std::string text = Outgoing ? reason : "";
    pass(text);
    if constexpr (!Outgoing) reason = lasting_copy(text);
  }

  template <class State>
  void pass(Result<State>& run) {
    pass_each(
        std::tie(run.status, run.reason, run.t, run.y, run.stats, run.events, run.mode_changes));
  }

 private:
  void pass_each(auto&& tuple) {
    std::apply([this](auto&... parts) { (this->pass(parts), ...); }, tuple);
  }

  template <class Number>
  Number passed(Number number) {
    pass_bytes(&number, sizeof number);
    return number;
  }

  void pass_bytes(void* place, std::size_t size) {
    if constexpr (Outgoing) {
      bytes.append(static_cast<char*>(place), size);
    } else {
      std::memcpy(place, bytes.data() + bytes_read, size);
      bytes_read += size;
    }
  }
};

}  // namespace odestep::detail
