// A family's equations, start and quantities, with their derivatives in its keys. Those of typed
// equations are exact. A ready model holds its parameters as doubles, so there they are
// differences.
#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <odestep/analysis/fitting/experiment.hpp>
#include <odestep/text/parsed_model.hpp>
#include <utility>
#include <vector>

#include "cli/family.hpp"
#include "scenario/equations.hpp"
#include "scenario/options.hpp"

namespace cli {

// The model along one direction, in which at most one key moves.
class KeyedModel : public odestep::ParsedModel<scenario::Dual> {
  using Dual = scenario::Dual;
  using Base = odestep::ParsedModel<Dual>;
  using Shared = std::shared_ptr<const scenario::Problem>;

 public:
  explicit KeyedModel(Base typed) : Base(std::move(typed)) {}
  // The key is `width` larger in `ahead` than in `behind`, which are null if none moves.
  KeyedModel(Shared here, Shared ahead, Shared behind, double width)
      : Base(scenario::no_equations().text()),
        here_(std::move(here)),
        ahead_(std::move(ahead)),
        behind_(std::move(behind)),
        width_(width) {}

  // The scenario has been checked.
  void check() const = delete;
  void size() const = delete;

  void operator()(const Dual& t, const odestep::Vec<Dual>& y, odestep::Vec<Dual>& dydt,
                  odestep::detail::FaultSlot& fault) const {
    if (!here_) return Base::operator()(t, y, dydt, fault);
    here_->model->equations()(t, y, dydt);
    if (!ahead_) return;
    // In long double, so that step control sees no rounding in the difference.
    const odestep::Vec<long double> x =
        y.unaryExpr([](const Dual& each) -> long double { return each.value; });
    odestep::Vec<long double> high(x.size());
    odestep::Vec<long double> low(x.size());
    ahead_->model->equations()(static_cast<long double>(t.value), x, high);
    behind_->model->equations()(static_cast<long double>(t.value), x, low);
    for (odestep::Index i = 0; i < x.size(); ++i)
      dydt[i] += Dual::variable(0, 0) * static_cast<double>((high[i] - low[i]) / width_);
  }

  odestep::Vec<Dual> start_with_tangent() const {
    if (!here_) return start();
    odestep::Vec<Dual> y(here_->y0.size());
    for (odestep::Index i = 0; i < y.size(); ++i)
      y[i] = {here_->y0[i], {ahead_ ? (ahead_->y0[i] - behind_->y0[i]) / width_ : 0.0}};
    return y;
  }

 private:
  Shared here_;
  Shared ahead_;
  Shared behind_;
  double width_ = 0;
};

class FamilyTangents {
  using Dual = scenario::Dual;
  using Index = odestep::Index;
  using Vector = odestep::Vec<double>;
  using Matrix = odestep::Mat<double>;
  using Duals = odestep::Vec<Dual>;

 public:
  // `sizes` has a typical value for each key, or zero.
  FamilyTangents(const Family& family, scenario::Numbers sizes)
      : family_(family), sizes_(std::move(sizes)), size_(std::ssize(family.problem().y0)) {}

  odestep::detail::TangentSolver solver() {
    namespace detail = odestep::detail;
    using ModelFlow = detail::DualFlow<detail::ExactEquations<KeyedModel, Duals>, Duals>;
    const auto make_flow = [this](const Vector& p, Index directions) {
      if (!move_to(p)) return std::shared_ptr<ModelFlow>();
      auto flow = std::make_shared<ModelFlow>(size_, directions);
      flow->is_smooth = !family_.problem().typed;
      flow->add_passes([&](Index j) {
        flow->add_pass(j < std::min(directions, p.size()) ? models_[j] : models_.back(), {});
      });
      return flow;
    };
    return {std::true_type{}, make_flow, size_, odestep::Automatic{},
            options_of(family_.problem().settings)};
  }

  // Each of these matrices is as in the library's Experiment.
  Matrix start(const Vector& p) {
    if (!move_to(p)) return {};
    return columns_of([](const KeyedModel& model, Index) { return model.start_with_tangent(); });
  }

  // The unknowns and the quantities of typed equations.
  Matrix values(const Vector& p, double t, const Matrix& state) {
    move_to(p);
    return columns_of([&](const KeyedModel& model, Index j) {
      Duals y(size_);
      for (Index i = 0; i < size_; ++i) y[i] = {state(i, 0), {state(i, 1 + j)}};
      return model.values(Dual(t), y);
    });
  }

 private:
  Matrix columns_of(const auto& evaluate) const {
    Matrix result;
    for (Index j = 0; j < p_.size(); ++j) {
      const Duals column = evaluate(models_[j], j);
      result.resize(column.size(), 1 + p_.size());
      for (Index i = 0; i < column.size(); ++i) {
        result(i, 0) = column[i].value;
        result(i, 1 + j) = column[i].slopes[0];
      }
    }
    return result;
  }

  // Returns whether there is a model at p.
  bool move_to(const Vector& p) {
    if (!models_.empty() && p == p_) return true;
    p_ = p;
    models_.clear();
    if (family_.problem().typed) {
      for (Index j = 0; j <= p.size(); ++j) models_.push_back(typed_model(j));
    } else if (!add_ready_models()) {
      models_.clear();
    }
    return !models_.empty();
  }

  KeyedModel typed_model(Index moving) const {
    const scenario::Parsed& parsed = *family_.problem().model->equations().parsed;
    Duals constants = parsed.parameters().unaryExpr([](double x) { return Dual(x); });
    Vector is_set = parsed.is_set();
    for (Index j = 0; j < p_.size(); ++j) {
      const Index place = *parsed.text()->place_of(family_.keys()[j].name);
      constants[place] = Dual::variable(p_[j], j == moving ? 0 : -1);
      is_set[place] = 1;
    }
    return KeyedModel(odestep::ParsedModel<Dual>::set_up(parsed.text(), constants, is_set));
  }

  bool add_ready_models() {
    const auto build = [&](const scenario::Numbers& p) -> std::shared_ptr<scenario::Problem> {
      auto problem = family_.at(p);
      return problem ? std::make_shared<scenario::Problem>(std::move(*problem)) : nullptr;
    };
    const scenario::Numbers middle(p_.data(), p_.data() + p_.size());
    const auto here = build(middle);
    if (!here) return false;
    for (std::size_t j = 0; j < middle.size(); ++j) {
      const double size = sizes_[j] != 0 ? std::abs(sizes_[j]) : 1;
      const double step = 4e-6 * std::max(std::abs(middle[j]), size / 100);
      scenario::Numbers high = middle;
      scenario::Numbers low = middle;
      high[j] += step;
      low[j] -= step;
      // At the edge of what the model takes, the difference has one side.
      const auto ahead = build(high);
      const auto behind = build(low);
      if (!ahead && !behind) return false;
      models_.emplace_back(here, ahead ? ahead : here, behind ? behind : here,
                           (ahead ? high : middle)[j] - (behind ? low : middle)[j]);
    }
    models_.emplace_back(here, nullptr, nullptr, 0);
    return true;
  }

  const Family& family_;
  scenario::Numbers sizes_;
  Index size_;
  Vector p_;
  std::vector<KeyedModel> models_;  // at p_: one for each key, and one in which none moves
};

}  // namespace cli
