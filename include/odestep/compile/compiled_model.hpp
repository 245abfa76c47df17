// What `compile` returns. It is a generic model like any other, of the form that it was given, but
// its type says no more than that, and all its functions run from graphs.
#pragma once

#include <memory>
#include <string>
#include <type_traits>
#include <utility>

#include "../model/energy.hpp"
#include "compiled_call.hpp"

namespace odestep::detail {

/// Of anything that has been compiled.
class CompileOutcome {
 public:
  /// Whether it has compiled. If not, a run refuses it for the same reason.
  bool ok() const { return !equations_->failure; }
  /// The cause in words.
  std::string message() const { return ok() ? "it has compiled" : equations_->failure.reason; }
  /// Whether it runs as machine code, and is not interpreted.
  bool native() const { return ok() && equations_->rows.kernel().is_native(); }

  const std::shared_ptr<const CompiledEquations>& compiled() const { return equations_; }

  explicit CompileOutcome(std::shared_ptr<const CompiledEquations> equations)
      : equations_(std::move(equations)) {}
  // A copy is cheap, and leaves no model without equations.
  CompileOutcome(const CompileOutcome&) = default;
  CompileOutcome& operator=(const CompileOutcome&) = default;
  ~CompileOutcome() = default;

 private:
  std::shared_ptr<const CompiledEquations> equations_;
};

/// Graphs, with values for their parameters.
template <class P>
class BoundEquations : public CompileOutcome {
 public:
  BoundEquations(std::shared_ptr<const CompiledEquations> equations, Vec<P> values)
      : CompileOutcome(std::move(equations)), parameters_(std::move(values)) {}

  const Vec<P>& parameters() const { return parameters_; }

  const char* check() const {
    const CompiledEquations& equations = *compiled();
    if (equations.failure) return equations.failure.reason;
    if (parameters_.size() != equations.sizes.parameters)
      return "there are not as many parameters as the model was compiled with";
    // A lane's parameters are checked by its member's own run.
    if constexpr (lanes_in<P> <= 1) {
      if (equations.check_parameters)
        return equations.check_parameters(
            parameters_.unaryExpr([](const P& p) { return value_of(p); }));
    }
    return nullptr;
  }

 protected:
  /// Returns false if the arguments do not have the sizes that were recorded.
  template <class T>
  bool run(const Function& function, const T& t, const T* positions, const T* rest, Index size,
           T* first, T* second = nullptr) const {
    static_assert(std::is_same_v<FloatOf<T>, double>,
                  "odestep: a compiled model works in double precision");
    const ArgumentSizes& sizes = compiled()->sizes;
    if (!ok() || size != sizes.state() || parameters_.size() != sizes.parameters) return false;
    if constexpr (std::is_same_v<T, P>) {
      function({&t, positions, rest, parameters_.data()}, {first, second});
    } else {
      static thread_local std::vector<T> constants;
      constants.assign(parameters_.begin(), parameters_.end());
      function({&t, positions, rest, std::as_const(constants).data()}, {first, second});
    }
    return true;
  }

 private:
  Vec<P> parameters_;
};

/// An event's function, a constraint or an invariant: of (t, x), or of x alone.
template <class P, bool IsNumber>
class CompiledFunction : public BoundEquations<P> {
 public:
  static constexpr bool generic = true;
  using BoundEquations<P>::BoundEquations;

  template <class T, int N>
  auto operator()(const RealOf<T>& t, const Vec<T, N>& x) const {
    const Function& function = this->compiled()->rows;
    auto values = unset_vector<Vec<T, IsNumber ? 1 : Dynamic>>(count(function.program().outputs));
    this->run(function, t, x.data(), x.data(), x.size(), values.data());
    if constexpr (IsNumber) {
      return T(values[0]);
    } else {
      return values;
    }
  }

  template <class T, int N>
  auto operator()(const Vec<T, N>& x) const {
    return (*this)(T(0), x);
  }

  template <class Q>
  CompiledFunction<Q, IsNumber> with_parameters(const Vec<Q>& p) const {
    return {this->compiled(), p};
  }
};

enum class MassKind { none, dense, sparse, varying };

/// All that a compiled model's type tells.
struct Shape {
  Form form = Form::first_order;
  MassKind mass = MassKind::none;
  bool separable = false;
  bool smooth = false;
  bool has_energy = false;
  bool has_momenta = false;
  bool from_lagrangian = false;
};

template <Shape S, class P = double>
class Compiled : public BoundEquations<P> {
  static constexpr bool mass_varies = S.mass == MassKind::varying;
  static constexpr bool has_constant_mass = S.mass != MassKind::none && !mass_varies;

 public:
  static constexpr Shape shape = S;
  static constexpr bool generic = true;
  static constexpr bool smooth = S.smooth;
  static constexpr bool separable = S.separable;
  static constexpr bool hides_velocity = S.separable;
  static constexpr bool gives_dynamics = mass_varies;
  static constexpr bool gives_momenta = mass_varies;
  static constexpr bool has_momenta = S.has_momenta;
  static constexpr bool from_lagrangian = S.from_lagrangian;
  template <class T>
  static constexpr bool has_kernels_for = lanes_in<T> > 0;

  using Matrix = std::conditional_t<S.mass == MassKind::dense, Mat<double>, SparseMatrix<double>>;
  /// The graphs have it built in, so it is not for changing.
  MemberIf<has_constant_mass, Matrix> mass;

  Compiled(std::shared_ptr<const CompiledEquations> equations, Vec<P> values)
      : BoundEquations<P>(std::move(equations), std::move(values)) {
    if constexpr (S.mass == MassKind::sparse) mass = graphs().constant_mass;
    if constexpr (S.mass == MassKind::dense) {
      mass.setZero(rows(), rows());
      for_each_entry(graphs().constant_mass, [&](Index i, Index j, double m) { mass(i, j) = m; });
      if constexpr (std::is_same_v<P, double>) {
        this->run(graphs().mass_of_parameters, 0.0, mass.data(), mass.data(),
                  graphs().sizes.state(), mass.data());
      }
    }
  }

  template <class Q>
  Compiled<S, Q> with_parameters(const Vec<Q>& p) const {
    return {this->compiled(), p};
  }

  /// A Hamiltonian has none, since it is taken both by the state and by coordinates.
  Index size() const requires(!S.has_momenta) { return rows(); }

  template <class T, int N>
  void operator()(const RealOf<T>& t, const Vec<T, N>& y, Vec<T, N>& dydt) const
      requires(S.form == Form::first_order) {
    fill(graphs().rows, t, y, y, dydt);
  }

  template <class T, int N>
  void rhs(const RealOf<T>& t, const Vec<T, N>& y, Vec<T, N>& out) const
      requires(S.form == Form::dae) {
    fill(graphs().rows, t, y, y, out);
  }

  template <class T, int N>
  void acceleration(const RealOf<T>& t, const Vec<T, N>& q, const Vec<T, N>& v, Vec<T, N>& a) const
      requires(S.form == Form::second_order) {
    fill(graphs().rows, t, q, v, a);
  }

  template <class T, int N>
  void force(const RealOf<T>& t, const Vec<T, N>& q, const Vec<T, N>& v, Vec<T, N>& out) const
      requires(S.form == Form::mass_matrix && has_constant_mass) {
    fill(graphs().rows, t, q, v, out);
  }

  // As a Lagrangian's.

  template <class T, int N>
  Failure dynamics(const T& t, const Vec<T, N>& q, const Vec<T, N>& v, Mat<T, N>& matrix,
                   Vec<T, N>& out, NoWorkspace&) const requires(mass_varies) {
    return fill(graphs().dynamics, t, q, v, matrix, out);
  }

  template <class T, int N>
  void momentum(const T& t, const Vec<T, N>& q, const Vec<T, N>& v, Mat<T, N>& matrix,
                Vec<T, N>& p) const requires(mass_varies) {
    static_cast<void>(fill(graphs().momentum, t, q, v, matrix, p));
  }

  template <class T, int N>
  Failure momentum_rate(const T& t, const Vec<T, N>& q, const Vec<T, N>& v, Vec<T, N>& out) const
      requires(mass_varies) {
    const bool fits =
        this->run(graphs().momentum_rate, t, q.data(), v.data(), 2 * q.size(), out.data());
    return fits ? Failure{} : wrong_size;
  }

  /// As a Hamiltonian's.
  template <class T, int N>
  void velocity(const T& t, const Vec<T, N>& q, const Vec<T, N>& p, Mat<T, N>& inverse_mass,
                Vec<T, N>& v) const requires(S.has_momenta) {
    static_cast<void>(fill(graphs().dynamics, t, q, p, inverse_mass, v));
  }

  template <class Q, class V>
  auto energy(const ScalarOf<Q>& t, const Q& q, const V& v) const requires(S.has_energy) {
    const VecOf<Q>& positions = q;
    const VecOf<V>& velocities = v;
    auto value = not_a_number<ScalarOf<Q>>();
    if (q.size() == v.size())
      this->run(graphs().energy, t, positions.data(), velocities.data(), 2 * q.size(), &value);
    return value;
  }
  auto energy(const auto& q, const auto& v) const requires(S.has_energy) { return energy(0, q, v); }

 private:
  const CompiledEquations& graphs() const { return *this->compiled(); }
  Index rows() const { return graphs().sizes.rows; }

  template <class T, int N>
  void fill(const Function& function, const T& t, const Vec<T, N>& q, const Vec<T, N>& rest,
            Vec<T, N>& out) const {
    out.resize(rest.size());
    const Index given = rest.size() + (is_mechanical(S.form) ? q.size() : 0);
    if (rest.size() != rows() || !this->run(function, t, q.data(), rest.data(), given, out.data()))
      report_wrong_size(out);
  }

  template <class T, int N>
  Failure fill(const Function& function, const T& t, const Vec<T, N>& q, const Vec<T, N>& v,
               Mat<T, N>& matrix, Vec<T, N>& out) const {
    matrix.fill(T(0));
    if (this->run(function, t, q.data(), v.data(), 2 * q.size(), out.data(), matrix.data()))
      return {};
    matrix.fill(not_a_number<T>());
    return wrong_size;
  }
};

}  // namespace odestep::detail
