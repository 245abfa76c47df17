// One motion in every form of model: q = (x, 2x) with x'' = t - x. A form's `name` is its name in
// docs/combinations.md, and `make<State>()` gives the model for such states.
#pragma once

#include <odestep/mechanisms.hpp>

namespace combinations {

namespace ode = odestep;

/// Fills a with q''.
struct Pull {
  void operator()(const auto& t, const auto& q, auto& a) const {
    a[0] = t - q[0];
    a[1] = t + t - q[1];
  }
};

/// Fills F with M q'', where M is (2 1; 1 2).
struct CoupledPull {
  void operator()(const auto& t, const auto& q, const auto& /*v*/, auto& F) const {
    F[0] = t * 4 - q[0] - q[0] - q[1];
    F[1] = t * 5 - q[0] - q[1] - q[1];
  }
};

struct Rates {
  void operator()(const auto& t, const auto& y, auto& dydt) const {
    dydt[0] = y[2];
    dydt[1] = y[3];
    dydt[2] = t - y[0];
    dydt[3] = t + t - y[1];
  }
};

/// Its size is fixed if the state's is.
template <class T, class State>
using Square = ode::Mat<T, State::RowsAtCompileTime == Eigen::Dynamic ? Eigen::Dynamic : 2>;

template <class T, class State>
Square<T, State> coupled_mass() {
  Square<T, State> M(2, 2);
  M(0, 0) = M(1, 1) = T(2);
  M(0, 1) = M(1, 0) = T(1);
  return M;
}

template <class State>
using Real = typename State::RealScalar;

/// Only the first coordinate is pulled, so a constraint q1 = 2 q0 must drag the second along. The
/// load presses against that constraint.
template <class State>
auto pulled_at_first(Real<State> load) {
  const auto force = [load](const auto& t, const auto& q, const auto&, auto& F) {
    F[0] = Real<State>(14) * (t - q[0]) + 2 * load;
    F[1] = Real<State>(0) * F[0] - load;
  };
  return ode::mass_matrix(coupled_mass<double, State>(), ode::generic(force));
}

// Some forms are plain and the others generic, since implicit methods and ensembles treat the two
// differently.
namespace form {

struct Returning {
  static constexpr const char* name = "f(t, y)";
  template <class State>
  static auto make() {
    return [](Real<State> t, const State& y) {
      State dydt = y;
      Rates{}(t, y, dydt);
      return dydt;
    };
  }
};

struct Filling {
  static constexpr const char* name = "f(t, y, dydt)";
  template <class State>
  static auto make() {
    return ode::generic(Rates{});
  }
};

struct SecondOrder {
  static constexpr const char* name = "second_order";
  template <class State>
  static auto make() {
    return ode::generic(ode::second_order(
        [](const auto& t, const auto& q, const auto&, auto& a) { Pull{}(t, q, a); }));
  }
};

struct Separable {
  static constexpr const char* name = "separable";
  template <class State>
  static auto make() {
    return ode::separable(ode::generic(Pull{}));
  }
};

struct MassFunction {
  static constexpr const char* name = "mass_matrix";
  template <class State>
  static auto make() {
    const auto mass = []<class Q>(const Q&) { return coupled_mass<typename Q::Scalar, State>(); };
    return ode::generic(ode::mass_matrix(mass, CoupledPull{}));
  }
};

struct DenseMass {
  static constexpr const char* name = "mass_matrix";
  template <class State>
  static auto make() {
    return ode::mass_matrix(coupled_mass<double, State>(), CoupledPull{});
  }
};

struct SparseMass {
  static constexpr const char* name = "mass_matrix(S, F)";
  template <class State>
  static auto make() {
    const auto force = [](const auto& t, const auto& q, const auto&, auto& F) {
      Pull{}(t, q, F);
      F[1] += F[1];
    };
    return ode::mass_matrix(ode::vec(1, 2).asDiagonal(), ode::generic(force));
  }
};

struct Linear {
  static constexpr const char* name = "linear";
  template <class State>
  static auto make() {
    const auto M = coupled_mass<double, State>();
    return ode::linear(M, Eigen::Matrix2d::Zero().eval(), M,
                       ode::load(ode::vec(4, 5), [](auto t) { return t; }));
  }
};

struct Lagrangian {
  static constexpr const char* name = "lagrangian";
  template <class State>
  static auto make() {
    return ode::lagrangian([](const auto& t, const auto& q, const auto& v) {
      const auto quadratic = [](const auto& x) { return x[0] * x[0] + x[0] * x[1] + x[1] * x[1]; };
      return quadratic(v) - quadratic(q) + t * (4 * q[0] + 5 * q[1]);
    });
  }
};

struct Hamiltonian {
  static constexpr const char* name = "hamiltonian";
  template <class State>
  static auto make() {
    return ode::hamiltonian([](const auto& t, const auto& q, const auto& p) {
      return (p[0] * p[0] + p[1] * p[1] + q[0] * q[0] + q[1] * q[1]) / 2 - t * (q[0] + 2 * q[1]);
    });
  }
};

struct Constrained {
  static constexpr const char* name = "with_constraints";
  template <class State>
  static auto make() {
    return ode::with_constraints(pulled_at_first<State>(0),
                                 [](const auto& q) { return q[1] - 2 * q[0]; });
  }
};

struct VelocityConstrained {
  static constexpr const char* name = "with_velocity_constraints";
  template <class State>
  static auto make() {
    return ode::with_velocity_constraints(
        pulled_at_first<State>(0), [](const auto&, const auto& v) { return v[1] - 2 * v[0]; });
  }
};

/// The same with a contact, which a load keeps closed.
struct Contacts {
  static constexpr const char* name = "with_contacts";
  template <class State>
  static auto make() {
    return ode::with_contacts(pulled_at_first<State>(100),
                              ode::contact([](const auto& q) { return q[1] - 2 * q[0]; }));
  }
};

/// Two bodies on rails.
struct Tree {
  static constexpr const char* name = "Multibody";
  static ode::Multibody<> rails() {
    const ode::Joint<> rail{.type = ode::JointType::prismatic, .axis = {1, 0, 0}};
    ode::Multibody tree;
    tree.add(ode::ground, rail, {.mass = 1});
    tree.add(ode::ground, rail, {.mass = 1});
    return tree;
  }
  template <class State>
  static auto make() {
    return ode::with_forces(rails(), ode::generic([](const auto& t, const auto& q, const auto&) {
                              return ode::vec(t - q[0], t + t - q[1]);
                            }));
  }
};

struct Invariant {
  static constexpr const char* name = "with_invariant(f)";
  template <class State>
  static auto make() {
    return ode::with_invariant(Rates{}, [](const auto& t, const auto& y) {
      return (y[0] - t) * (y[0] - t) + (y[2] - 1) * (y[2] - 1);
    });
  }
};

/// The second coordinate and its velocity follow from algebraic equations.
struct Dae {
  static constexpr const char* name = "dae";
  template <class State>
  static auto make() {
    const auto f = [](const auto& t, const auto& y, auto& out) {
      Rates{}(t, y, out);
      out[1] = y[1] - y[0] - y[0];
      out[3] = y[3] - y[2] - y[2];
    };
    return ode::dae(ode::vec(1, 0, 1, 0).asDiagonal(), ode::generic(f));
  }
};

}  // namespace form

template <class... Types>
struct List {};

using Forms =
    List<form::Returning, form::Filling, form::SecondOrder, form::Separable, form::MassFunction,
         form::DenseMass, form::SparseMass, form::Linear, form::Lagrangian, form::Hamiltonian,
         form::Constrained, form::VelocityConstrained, form::Contacts, form::Tree, form::Invariant,
         form::Dae>;

}  // namespace combinations
