// A signal given by samples, such as the ground's acceleration in an earthquake.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "../core/options.hpp"

namespace odestep {

/// A sampled signal, such as a ground's acceleration.
/// Linear between its samples, and zero before the first and after the last.
class Record {
 public:
  static constexpr bool generic = true;

  /// Samples at these times, which must rise.
  Record(const detail::NumberList auto& times, const detail::NumberList auto& values)
      : times_(numbers(times)), values_(numbers(values)), fault_(find_fault()) {}

  /// Samples at 0, dt, 2 dt, and so on.
  Record(double dt, const detail::NumberList auto& values)
      : times_(values.size()), values_(numbers(values)) {
    for (std::size_t i = 0; i < times_.size(); ++i) times_[i] = static_cast<double>(i) * dt;
    fault_ = find_fault();
  }

  /// When the samples were taken, rising.
  const std::vector<double>& times() const { return times_; }
  /// The samples, one for each time.
  const std::vector<double>& values() const { return values_; }

  /// Why the record cannot be used, or null. Its value is then NaN at all times.
  const char* check() const { return fault_; }

  /// The value at any time.
  template <class Time>
  auto operator()(const Time& time) const {
    using T = std::conditional_t<std::is_integral_v<Time>, double, Time>;
    return value_at(T(time));
  }

 private:
  static std::vector<double> numbers(const auto& list) {
    const auto wide = detail::numbers_of(list);
    return {wide.begin(), wide.end()};
  }

  const char* find_fault() const {
    if (times_.size() != values_.size()) return "a record must have as many times as values";
    if (times_.size() < 2) return "a record must have at least two samples";
    const char* fault = nullptr;
    for (std::size_t i = 0; i < times_.size(); ++i) {
      const bool is_finite = std::isfinite(times_[i]) && std::isfinite(values_[i]);
      if (!is_finite) return "a record's times and values must be finite";
      if (i > 0 && times_[i] <= times_[i - 1]) fault = "a record's times must rise";
    }
    return fault;
  }

  template <class T>
  T value_at(const T& t) const {
    using detail::as;
    if constexpr (requires { T::lanes; }) {
      return T::generate([&](int lane) { return value_at(t[lane]); });
    } else {
      if (fault_ != nullptr) return detail::not_a_number<T>();
      if (t < as<T>(times_.front()) || t > as<T>(times_.back())) return T(0);
      const auto is_before = [](const T& now, double knot) { return now < as<T>(knot); };
      const auto i =
          std::upper_bound(times_.begin() + 1, times_.end() - 1, t, is_before) - times_.begin() - 1;
      const auto rise = as<T>(values_[i + 1]) - as<T>(values_[i]);
      const auto run = as<T>(times_[i + 1]) - as<T>(times_[i]);
      return as<T>(values_[i]) + rise * ((t - as<T>(times_[i])) / run);
    }
  }

  std::vector<double> times_;
  std::vector<double> values_;
  const char* fault_ = nullptr;
};

}  // namespace odestep
