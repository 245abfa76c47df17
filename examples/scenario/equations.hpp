#pragma once

#include <odestep/autodiff/dual.hpp>
#include <odestep/core/status.hpp>
#include <odestep/core/vector.hpp>
#include <optional>
#include <span>

namespace scenario {

// The side of a Model that the methods see: y' = f(t, y). The long double form serves to measure
// errors that rounding would hide in double.
class Equations {
 public:
  template <class T>
  using Vector = odestep::Vec<T>;

  struct Cause {
    odestep::Status status;
    const char* reason;
  };

  // Why a derivative in double first came out as NaN, where the model knows.
  std::optional<Cause> first_fault;

  virtual void derivative(double t, const Vector<double>& y, Vector<double>& dydt) = 0;
  virtual void derivative(long double t, const Vector<long double>& y,
                          Vector<long double>& dydt) = 0;

 protected:
  ~Equations() = default;
};

// Equations that also carry a small change of the state along, as the slopes of dual numbers. Those
// of every Model do.
class TangentEquations : public Equations {
 public:
  using Dual = odestep::Dual<double, 1>;

  virtual void tangent(double t, const Vector<Dual>& y, Vector<Dual>& dydt) = 0;

 protected:
  ~TangentEquations() = default;
};

template <class T>
odestep::Vec<T> to_vector(std::span<const T> numbers) {
  return odestep::Vec<T>::Map(numbers.data(), std::ssize(numbers));
}

}  // namespace scenario
