// Puts one of the library's models behind the Model interface.
#pragma once

#include <limits>
#include <memory>
#include <odestep/equations/system.hpp>
#include <optional>
#include <utility>
#include <vector>

#include "scenario/equations.hpp"
#include "scenario/expected.hpp"
#include "scenario/model.hpp"

namespace scenario {

// `Body` gives the energy and the pose. `Form` gives the motion; it is most often the same object.
template <class Body, class Form>
class ErasedModel final : public Model, Equations {
  template <class T>
  using Vector = odestep::Vec<T>;

 public:
  using Drawing = Pose (*)(const Body&, const Vector<double>& q);

  ErasedModel(Body body, Form form, Energy energy_kind, Drawing drawing)
      : body_(std::move(body)),
        form_(std::move(form)),
        energy_kind_(energy_kind),
        drawing_(drawing) {}

  Equations& equations() override { return *this; }
  Energy energy_kind() const override { return energy_kind_; }

  double energy(double, State y) const override {
    if constexpr (requires(Vector<double> x) { body_.energy(x, x); }) {
      return body_.energy(to_vector(y.first(y.size() / 2)), to_vector(y.last(y.size() / 2)));
    } else {
      return std::numeric_limits<double>::quiet_NaN();
    }
  }

  // Not by odestep::jacobian, whose sparse machinery would be compiled again for every model.
  std::vector<double> jacobian(State y) const override {
    if constexpr (requires { body_.matrices(); }) {
      return jacobian_of_linear_model(std::ssize(y));
    } else {
      odestep::System<Body, Vector<Dual>> system(body_, Vector<Dual>(y.size()));
      return jacobian_by_duals(y, [&](const auto& x, auto& dxdt) { system(0.0, x, dxdt); });
    }
  }

  Pose pose(State y) const override {
    return drawing_ != nullptr ? drawing_(body_, to_vector(y.first(y.size() / 2))) : Pose{};
  }

 private:
  template <class T>
  using System = std::optional<odestep::System<Form, Vector<T>>>;

  // A linear model is evaluated at a state this large, so that its load costs no digits.
  static constexpr double large = 0x1p200;

  std::vector<double> jacobian_of_linear_model(odestep::Index size) const {
    std::vector<double> entries;
    Vector<long double> x = Vector<long double>::Zero(size);
    Vector<long double> at_rest = x;
    Vector<long double> dxdt = x;
    odestep::System<Form, Vector<long double>> system(form_, x);
    system(0, x, at_rest);
    for (odestep::Index j = 0; j < size; ++j) {
      x[j] = large;
      system(0, x, dxdt);
      x[j] = 0;
      for (odestep::Index i = 0; i < size; ++i)
        entries.push_back(static_cast<double>((dxdt[i] - at_rest[i]) / large));
    }
    return entries;
  }

  void operator()(double t, const Vector<double>& y, Vector<double>& dydt) override {
    if (!system_) system_.emplace(form_, y);
    (*system_)(t, y, dydt);
    keep_first(first_fault, system_->fault());
  }

  void operator()(long double t, const Vector<long double>& y, Vector<long double>& dydt) override {
    if (!precise_system_) precise_system_.emplace(form_, y);
    (*precise_system_)(t, y, dydt);
  }

  void operator()(Dual t, const Vector<Dual>& y, Vector<Dual>& dydt) override {
    if constexpr (requires { body_.matrices(); }) {
      Vector<double> x(y.size());
      Vector<double> rate(y.size());
      for (odestep::Index i = 0; i < y.size(); ++i) x[i] = y[i].value;
      (*this)(t.value, x, rate);
      for (odestep::Index i = 0; i < y.size(); ++i) {
        dydt[i].value = rate[i];
        x[i] = large * y[i].slopes[0];
      }
      (*this)(t.value, x, rate);
      for (odestep::Index i = 0; i < y.size(); ++i) dydt[i].slopes = {rate[i] / large};
    } else {
      if (!dual_system_) dual_system_.emplace(body_, y);
      (*dual_system_)(t, y, dydt);
    }
  }

  Body body_;
  Form form_;
  Energy energy_kind_;
  Drawing drawing_;
  System<double> system_;
  System<long double> precise_system_;
  std::optional<odestep::System<Body, Vector<Dual>>> dual_system_;
};

template <class Body, class Form>
Expected<std::unique_ptr<Model>> erase_with_form(
    const Body& body, const Form& form, Energy energy_kind,
    typename ErasedModel<Body, Form>::Drawing drawing) {
  if constexpr (requires { body.check(); }) {
    if (const char* cause = body.check()) return Error{cause};
  }
  return {std::make_unique<ErasedModel<Body, Form>>(body, form, energy_kind, drawing)};
}

template <class Body>
Expected<std::unique_ptr<Model>> erase(
    const Body& body, Energy energy_kind,
    typename ErasedModel<Body, Body>::Drawing drawing = nullptr) {
  return erase_with_form(body, body, energy_kind, drawing);
}

}  // namespace scenario
