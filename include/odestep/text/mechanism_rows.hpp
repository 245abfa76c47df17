// Records a text's constraints and contacts as the rows of a mechanism.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "../compile/recorded_mechanism.hpp"
#include "model_terms.hpp"

namespace odestep::detail {

class TextRows {
 public:
  /// `values` are those of the terms. The state begins with n coordinates, and their rates.
  TextRows(ModelTerms& model, const std::vector<Expression>& values, const Arguments& x, Index n,
           Mistake& mistake)
      : model_(model),
        values_(values),
        v_(x.y.data() + n, n),
        motion_(x.moving_at(v_.data(), n)),
        mistake_(mistake) {
    rows.clear(n);
    for (const auto& sides : model.constraints) {
      const Expression g = difference(sides);
      add(rows.constraints, g, !reads_rates(g), place_of(sides[0]));
    }
    for (const ModelTerms::ContactTerms& contact : model.contacts) add_contact(contact);
  }

  MechanismRows<Expression> rows;

 private:
  TextPlace place_of(int term) const { return model_.graph[term].place; }

  Expression value(int term) const {
    if ((model_.reads[term] & ModelTerms::other_unknowns) != 0) {
      mistake_.note(place_of(term),
                    {"a constraint or a contact cannot depend on an unknown of first "
                     "order; make that a coordinate, or a function of t"});
    }
    return values_[term];
  }

  Expression difference(const std::array<int, 2>& sides) const {
    return value(sides[0]) - value(sides[1]);
  }

  bool reads_rates(const Expression& x) const {
    std::vector<ForwardSweeps::Seed> seeds;
    for (const Expression& rate : v_) seeds.emplace_back(rate, rate);
    return !rates_along(std::span(&x, 1), seeds)[0].is(0);
  }

  void add(RowList<Expression>& to, const Expression& x, bool on_positions, TextPlace place) {
    if (mistake_ || Recording::current()->has_failed()) return;
    const Expression rate = on_positions ? rates_along(std::span(&x, 1), motion_)[0] : x;
    const Expression bias = rates_along(std::span(&rate, 1), motion_)[0];
    Expression* const gradient = to.add({on_positions, on_positions ? x : 0, rate, bias});
    ForwardSweeps sweeps(std::span(&rate, 1));
    Expression sum = 0;
    for (Index i = 0; i < std::ssize(v_); ++i) {
      sweeps.sweep(v_[i], [&](int, const Expression& slope) { gradient[i] = slope; });
      sum += slope_times(gradient[i], gradient[i]);
    }
    if (sum.is(0)) {
      mistake_.note(place,
                    {on_positions ? "this has no coordinate, so no force could hold it"
                                  : "a slip is a velocity; write one with a rate, such as x'"});
    }
    if (reads_rates(sum))
      mistake_.note(place, {"this must be linear in the rates, as x' - r*angle' is"});
  }

  void add_contact(const ModelTerms::ContactTerms& contact) {
    const Expression gap = difference(contact.sides);
    if (reads_rates(gap)) {
      mistake_.note(place_of(contact.sides[0]),
                    {"a contact compares positions, as in y >= 0, and no rates"});
    }
    add(rows.contacts, gap, true, place_of(contact.sides[0]));
    for (const int slip : contact.slips) add(rows.contacts, value(slip), false, place_of(slip));
    for (std::size_t k = contact.slips.size(); k < 2; ++k) rows.contacts.add();
    const auto coefficient = [&](int term, const Expression& otherwise) {
      return term < 0 ? otherwise : value(term);
    };
    const Expression friction = coefficient(contact.law[1], 0);
    Expression holding = coefficient(contact.law[2], friction);
    // A contact that closes with no friction would not notice it rise.
    const auto varies = [&](int term) { return term >= 0 && model_.reads[term] != 0; };
    if (varies(contact.law[1]) || varies(contact.law[2])) holding += 1e-30;
    rows.laws.push_back({coefficient(contact.law[0], 0), friction, holding});
    const auto known = [](const Expression& x, double otherwise) {
      return x.is_constant() ? x.sample() : otherwise;
    };
    const ContactLaw<Expression>& law = rows.laws.back();
    const double sliding = known(law.friction, 0);
    if (const char* reason = fault_of_law(ContactLaw<>{known(law.restitution, 0), sliding,
                                                       known(law.static_friction, sliding)})) {
      mistake_.note(place_of(contact.sides[0]), {reason});
    }
  }

  ModelTerms& model_;
  const std::vector<Expression>& values_;
  std::span<const Expression> v_;
  std::vector<ForwardSweeps::Seed> motion_;
  Mistake& mistake_;
};

}  // namespace odestep::detail
