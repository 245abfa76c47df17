// Calls each function of a model once on Expressions, and keeps the graphs.
#pragma once

#include <memory>
#include <type_traits>
#include <utility>

#include "../equations/bounds_check.hpp"
#include "../graph/energies.hpp"
#include "../model/mass.hpp"
#include "../model/separable.hpp"
#include "../solve/separability_check.hpp"
#include "compiled_model.hpp"

namespace odestep::detail {

/// A run keeps room for a mass that varies as a dense matrix.
inline constexpr Index most_coordinates = 2048;
inline constexpr Failure too_many_coordinates{
    Status::too_large,
    "a Lagrangian, or a mass that varies, can be compiled for at most 2048 coordinates"};

/// The start and the parameters that `compile` was given.
template <int Size, int Parameters>
struct CompilePoint {
  static constexpr int size = Size;
  Vec<double, Size> y;
  Vec<double, Parameters> parameters;

  /// These are inputs of the present recording.
  template <int N>
  static Vec<Expression, N> inputs(int array, const double* samples, Index count) {
    const Vec<Expression> x = input_vector(array, count, false, samples);
    return generate<Expression, N>(count, [&](Index i) { return x[i]; });
  }
  auto parameter_inputs() const {
    return inputs<Parameters>(parameter_array, parameters.data(), parameters.size());
  }
};

template <class Model, class Half>
concept RecordsEnergy = requires(const Model& model, const Half& q) {
  { model.energy(Expression(), q, q) } -> std::same_as<Expression>;
}
|| requires(const Model& model, const Half& q) {
  { model.energy(q, q) } -> std::same_as<Expression>;
};

template <class Model, class State>
constexpr Shape shape_of() {
  Shape shape{.form = form_of<Model, State>,
              .separable = is_mechanical(form_of<Model, State>) && DeclaredSeparable<Model>,
              .smooth = Smooth<Model>,
              .has_momenta = HasMomenta<Model>,
              .from_lagrangian = FromLagrangian<Model>};
  if constexpr (size_of<State> == Dynamic || size_of<State> % 2 == 0)
    shape.has_energy = RecordsEnergy<Model, VelocitiesOf<State>>;
  if (shape.form == Form::mass_matrix) shape.mass = MassKind::varying;
  if constexpr (ConstantMass<Model>) {
    constexpr bool is_plain = Arithmetic<ScalarOf<decltype(Model::mass)>>;
    if (shape.form == Form::dae || (shape.form == Form::mass_matrix && is_plain))
      shape.mass = SparseMass<Model> && is_plain ? MassKind::sparse : MassKind::dense;
  }
  return shape;
}

/// A vector and a matrix, as the two outputs of a function.
struct RecordedDynamics {
  Vec<Expression> vector;
  std::vector<RecordedEntry> entries{};

  static RecordedDynamics of(const Function& function, const Arguments& x) {
    const std::array arrays{&x.t, x.y.data(), x.rest(), x.parameters.data()};
    const auto values = inline_program(function.program(), arrays.data());
    const Index n = x.sizes.rows;
    RecordedDynamics found{Vec<Expression>(n)};
    for (const auto& [array, index, node] : function.program().outputs) {
      if (array == 0) found.vector[index] = values[node];
      if (array == 1) found.entries.push_back({index % n, index / n, values[node]});
    }
    return found;
  }

  void output(int of_vector = 0, int of_matrix = 1) const {
    output_vector(of_vector, vector);
    for (const auto& [i, j, value] : entries)
      Recording::current()->output(of_matrix, static_cast<int>(i + j * vector.size()), value);
  }

  RecordedLdlt factors() const {
    return {vector.size(), [&](const auto& add) {
              for (const auto& [i, j, value] : entries) add(i, j, value);
            }};
  }
};

inline void derive_accelerations(CompiledEquations& equations) {
  Recording recording;
  auto found = RecordedDynamics::of(equations.dynamics, Arguments::inputs(equations.sizes));
  found.factors().solve_in_place(found.vector.data());
  output_vector(0, found.vector);
  equations.rows = equations.adopt(recording);
}

/// For a model with M(q) and F: p = M v, and p' = F + M' v.
inline void derive_momenta(CompiledEquations& equations) {
  for (const bool is_rate : {false, true}) {
    Recording recording;
    const Arguments x = Arguments::inputs(equations.sizes);
    const auto found = RecordedDynamics::of(equations.dynamics, x);
    Vec<Expression> p(x.sizes.rows);
    for (const auto& [i, j, mass] : found.entries) p[i] += mass * x.rest()[j];
    if (is_rate) {
      const auto drifts = rates_along(span_of(p), x.moving_at(x.rest(), p.size()));
      output_vector(0, found.vector + Vec<Expression>::Map(drifts.data(), p.size()));
    } else {
      RecordedDynamics{p, found.entries}.output();
    }
    (is_rate ? equations.momentum_rate : equations.momentum) = equations.adopt(recording);
  }
}

/// make(p) gives the model, from Expressions or from doubles.
template <Shape S, class Make, class At>
class ModelRecorder {
  using State = Vec<Expression, At::size>;
  using Half = VelocitiesOf<State>;
  using Square = Mat<Expression, size_of<Half>>;
  static constexpr bool mechanical = is_mechanical(S.form);

 public:
  ModelRecorder(const Make& make, const At& at) : make_(make), at_(at) {}

  std::shared_ptr<CompiledEquations> record() {
    const StateLayout<State, mechanical> layout(at_.y.size());
    graphs_->sizes = {layout.positions(), layout.rows(), at_.parameters.size()};
    auto plain = make_(at_.parameters);
    Failure& failure = graphs_->failure = check_model(plain, layout);
    if constexpr (has_checked_bounds<decltype(at_.y)>) {
      if (!failure && model_overruns(plain, 0, at_.y)) failure = state_too_short;
    }
    if (S.mass == MassKind::varying && half_ > most_coordinates)
      keep_first(failure, too_many_coordinates);
    if (failure) return graphs_;

    if constexpr (S.mass == MassKind::varying) {
      record_dynamics();
    } else {
      record_rows();
      if constexpr (S.mass != MassKind::none) record_mass(plain);
    }
    if constexpr (S.has_momenta) {
      if (half_ <= most_coordinates) graphs_->dynamics = record_momentum();
    }
    if constexpr (S.has_energy) {
      graphs_->energy = on_halves([](auto& model, const auto& t, const Half& q, const Half& v) {
        Recording::current()->output(0, 0, energy_at(model, t, q, v));
      });
      if (S.from_lagrangian && !failure && has_switch(graphs_->energy.program()))
        watch_momenta_and_energy();
    }
    if (S.separable && reads_velocities()) keep_first(failure, heeds_velocity);
    return graphs_;
  }

 private:
  static void require(Failure failure) {
    if (failure.status == Status::invalid_input) Recording::current()->fail(failure);
  }

  /// Records body(model, t).
  Function recorded(const auto& body) {
    if (graphs_->failure) return {};
    Recording recording(most_nodes);
    auto model = make_(at_.parameter_inputs());
    body(model, recording.input(time_array, 0, 0));
    return graphs_->adopt(recording);
  }

  /// Records body(model, t, q, v).
  Function on_halves(const auto& body) {
    if (at_.y.size() % 2 != 0) return {};
    return recorded([&](auto& model, const Expression& t) {
      const Half q = At::template inputs<size_of<Half>>(position_array, at_.y.data(), half_);
      const Half v = At::template inputs<size_of<Half>>(rest_array, at_.y.data() + half_, half_);
      body(model, t, q, v);
    });
  }

  /// Of a Hamiltonian, these are the velocities and the inverse of the mass.
  Function record_momentum() {
    return on_halves([](auto& model, const auto&... arguments) {
      const EnergyDerivatives found = differentiate_energy(model, arguments...);
      RecordedDynamics{found.by_velocity, found.by_velocities}.output();
    });
  }

  /// F and M; or without `with_mass`, p' alone.
  Function record_lagrangian(bool with_mass) {
    return on_halves([&](auto& model, const auto&... arguments) {
      const EnergyDerivatives found = differentiate_energy(model, arguments...);
      Half force = found.by_position;
      if (with_mass) force -= found.by_velocity_and_motion;
      if (!model.forces.add(arguments..., force)) require(wrong_size);
      RecordedDynamics{force, with_mass ? found.by_velocities : std::vector<RecordedEntry>{}}
          .output();
    });
  }

  Function record_mass_and_force() {
    return on_halves([&](auto& model, const auto&... arguments) {
      auto work = make_workspace<Expression>(model);
      auto force = unset_vector<Half>(half_);
      Square mass = Square::Constant(half_, half_, not_a_number<Expression>());
      require(mass_and_force(model, work, arguments..., mass, force));
      RecordedDynamics found{force};
      for (Index k = 0; k < mass.size(); ++k) {
        if (!mass(k).is(0)) found.entries.push_back({k % half_, k / half_, mass(k)});
      }
      found.output();
    });
  }

  void record_rows() {
    const auto call = [&]<class Model>(Model& model, const Expression& t,
                                       const auto&... arguments) {
      ModelCall<Model, State, Expression> function(model, at_.y.size());
      auto out = unset_vector<typename decltype(function)::Rows>(graphs_->sizes.rows);
      Failure fault;
      function(model, fault, out, t, arguments...);
      require(fault);
      output_vector(0, out.data(), out.size());
    };
    if constexpr (mechanical) {
      graphs_->rows = on_halves(call);
    } else {
      graphs_->rows = recorded([&](auto& model, const Expression& t) {
        call(model, t, At::template inputs<At::size>(rest_array, at_.y.data(), at_.y.size()));
      });
    }
  }

  void watch_momenta_and_energy() {
    Recording recording;
    const auto values = recording.replay(graphs_->momentum.program());
    for (const auto& [array, index, node] : graphs_->momentum.program().outputs) {
      if (array == 0) recording.output(0, index, values[node]);
    }
    Expression energy;
    Arguments::inputs(graphs_->sizes).call(graphs_->energy, &energy);
    recording.output(0, static_cast<int>(half_), energy);
    graphs_->watched = graphs_->adopt(recording);
    graphs_->continuous = half_;
    graphs_->continuous_in_state = half_ + 1;
  }

  void record_dynamics() {
    using Model = decltype(make_(at_.parameters));
    if constexpr (FromLagrangian<Model> && requires { &Model::forces; }) {
      graphs_->dynamics = record_lagrangian(true);
      graphs_->momentum = record_momentum();
      graphs_->momentum_rate = record_lagrangian(false);
    } else {
      graphs_->dynamics = record_mass_and_force();
      if (!graphs_->failure) derive_momenta(*graphs_);
    }
    if (!graphs_->failure) derive_accelerations(*graphs_);
  }

  void record_mass(const auto& plain) {
    const Index n = graphs_->sizes.rows;
    if (plain.mass.rows() != n || plain.mass.cols() != n)
      return keep_first(graphs_->failure, mass_of_wrong_size);
    graphs_->has_slope = false;
    if constexpr (Arithmetic<ScalarOf<decltype(make_(at_.parameter_inputs()).mass)>>) {
      graphs_->constant_mass = to_sparse<double>(plain.mass);
      if constexpr (mechanical)
        graphs_->has_slope = !SparseMassSolver<double>(n).factor(plain.mass);
    } else {
      graphs_->mass_of_parameters = recorded([&](auto& model, const Expression&) {
        const Mat<Expression> entries = model.mass;
        output_vector(0, entries.data(), entries.size());
      });
    }
  }

  bool reads_velocities() const {
    const auto& nodes = graphs_->rows.program().nodes;
    return std::any_of(nodes.begin(), nodes.end(),
                       [](const Node& node) { return node.is_input() && node.a == rest_array; });
  }

  const Make& make_;
  const At& at_;
  Index half_ = at_.y.size() / 2;
  std::shared_ptr<CompiledEquations> graphs_ = std::make_shared<CompiledEquations>();
};

/// make(p) gives a function of (t, x) or of x alone, where x is like the first `size` numbers of y.
template <bool IsNumber, int N>
CompiledFunction<double, IsNumber> record_function(const auto& make, const auto& at, Index size) {
  auto graphs = std::make_shared<CompiledEquations>();
  graphs->sizes = {0, size, at.parameters.size()};
  Recording recording(most_nodes);
  const auto function = make(at.parameter_inputs());
  const auto x = at.template inputs<N>(rest_array, at.y.data(), size);
  const auto values =
      as_vector<Expression>(at_time(function, recording.input(time_array, 0, 0), x));
  output_vector(0, values.data(), values.size());
  graphs->rows = graphs->adopt(recording);
  return {graphs, at.parameters};
}

}  // namespace odestep::detail
