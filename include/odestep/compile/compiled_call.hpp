// An Evaluator's way to a compiled model's kernels, on doubles or their packs. Wherever this
// declines, the model is called as any other is, which also finds the cause of a fault.
#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <type_traits>
#include <vector>

#include "../equations/evaluator.hpp"
#include "switch_modes.hpp"

namespace odestep::detail {

template <class T>
class CompiledCall {
 public:
  static constexpr int lanes = lanes_in<T>;
  static constexpr bool is_scalar = std::is_same_v<T, double>;

  MemberIf<is_scalar, SwitchModes> modes;

  CompiledCall(const auto& model, Index size) : size_(size) { bind(model); }

  /// The model may have been assigned another. Returns whether it can run.
  ODESTEP_HOST_INLINE bool follow(const auto& model) {
    if (model.compiled().get() != equations_.get()) [[unlikely]]
      bind(model);
    if constexpr (std::is_same_v<decltype(model.parameters().data()), const T*>) {
      parameters_ = numbers_of(model.parameters().data());
    } else {
      std::copy_n(model.parameters().data(), min(model.parameters().size(), spread_.size()),
                  spread_.data());
      parameters_ = numbers_of(spread_.data());
    }
    return fits_ && model.parameters().size() == equations_->sizes.parameters;
  }

  // The rest is for after `follow`.

  const CompiledEquations& equations() const { return *equations_; }
  const double* parameters() const { return parameters_; }

  /// Whether the frozen function, with `mode_values`, is the whole right side.
  ODESTEP_HOST_INLINE bool is_smooth() const {
    if constexpr (is_scalar) {
      if (modes.are_held()) return modes.sliding().empty();
    }
    return equations_->switches.empty();
  }

  ODESTEP_HOST_INLINE const double* mode_values() const {
    if constexpr (is_scalar) return modes.values.data();
    return nullptr;
  }

  ODESTEP_HOST_INLINE void rows(const T& t, const T* positions, const T* rest, T* out) {
    if constexpr (is_scalar) {
      if (modes.are_held()) [[unlikely]]
        return held_rows({t, positions, rest, parameters_}, out);
    }
    const std::array in{numbers_of(&t), numbers_of(positions), numbers_of(rest), parameters_};
    double* const to = numbers_of(out);
    (*kernel_)(in.data(), &to);
  }

  /// Returns whether it has found all entries, and the rows' derivatives in time.
  bool read_jacobian(double t, const double* y, auto& entries, double* time_slope) {
    if (!modes.sliding().empty()) return false;
    const CompiledJacobian& jacobian = equations_->jacobian(modes.are_held());
    if (jacobian.kernel.failure()) return false;
    const ArgumentSizes& sizes = equations_->sizes;
    entries_.resize(jacobian.places.size());
    std::fill_n(time_slope, sizes.positions, 0);
    const std::array in{&std::as_const(t), y, y + sizes.positions, parameters_, mode_values()};
    const std::array out{entries_.data(), time_slope + sizes.positions};
    jacobian.kernel(in.data(), out.data());
    entries.read([&](const auto& add) {
      for (std::size_t k = 0; k < entries_.size(); ++k)
        add(jacobian.places[k].first, jacobian.places[k].second, entries_[k]);
    });
    const auto is_number = [](double x) { return isfinite(x); };
    return entries.is_finite() && std::all_of(out[1], out[1] + sizes.rows, is_number);
  }

 private:
  ODESTEP_OUTLINE void bind(const auto& model) {
    equations_ = model.compiled();
    fits_ = !equations_->failure && !equations_->mechanism && equations_->sizes.state() == size_;
    kernel_ = &equations_->rows.kernel(lanes);
    if (!std::is_same_v<decltype(model.parameters().data()), const T*>)
      spread_.resize(equations_->sizes.parameters);
    if constexpr (is_scalar) modes.release();
  }

  ODESTEP_OUTLINE void held_rows(const ModelPoint& at, double* out) { modes.rows(at, out); }

  std::shared_ptr<const CompiledEquations> equations_;
  const Kernel* kernel_ = nullptr;
  const double* parameters_ = nullptr;
  Index size_;
  bool fits_ = false;
  Vec<T> spread_;  // plain parameters, in all lanes
  std::vector<double> entries_;
};

}  // namespace odestep::detail
