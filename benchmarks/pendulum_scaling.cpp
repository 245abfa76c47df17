// Where the time of an n-pendulum's right-hand side goes as n grows: the parts of the mass-matrix
// route, the whole of it, and the O(n) route. The library fits each one's complexity.
#include <benchmark/benchmark.h>

#include <Eigen/Cholesky>
#include <odestep/odestep.hpp>

#include "ours/unit_pendulum.hpp"

namespace bench {
namespace {

namespace ode = odestep;
using Eigen::MatrixXd;
using Eigen::VectorXd;

struct Scene {
  Eigen::Index n;
  ode::Pendulum<> pendulum = unit_pendulum<Eigen::Dynamic>(n);
  VectorXd q = 3 * VectorXd::Random(n);
  VectorXd v = VectorXd::Random(n);
};

template <class Work>
void repeat(benchmark::State& state, Work work) {
  for ([[maybe_unused]] auto iteration : state) {
    work();
    benchmark::ClobberMemory();
  }
  state.SetComplexityN(state.range(0));
}

// The equations M a = F. Their storage escapes, so the compiler can neither drop nor hoist work.
class Equations {
 public:
  explicit Equations(Eigen::Index n) : mass(MatrixXd::Zero(n, n)), force(n), a(n), scene_{n} {
    benchmark::DoNotOptimize(*this);
    assemble();
  }

  void assemble() {
    model_.mass(scene_.q, mass, work_);
    model_.force(0.0, scene_.q, scene_.v, force, work_);
  }

  MatrixXd mass;
  VectorXd force;
  VectorXd a;

 private:
  Scene scene_;
  decltype(scene_.pendulum.mass_matrix_form()) model_ = scene_.pendulum.mass_matrix_form();
  decltype(model_.workspace<double>()) work_ = model_.workspace<double>();
};

void assembly(benchmark::State& state) {
  Equations equations(state.range(0));
  repeat(state, [&] { equations.assemble(); });
}

void crout_solve(benchmark::State& state) {
  Equations equations(state.range(0));
  ode::Ldlt<double> ldlt(state.range(0));
  repeat(state, [&] {
    benchmark::DoNotOptimize(ldlt.factor(equations.mass));
    equations.a = equations.force;
    ldlt.solve_in_place(equations.a);
  });
}

void eigen_ldlt_solve(benchmark::State& state) {
  Equations equations(state.range(0));
  Eigen::LDLT<MatrixXd> ldlt(equations.mass);
  repeat(state, [&] { equations.a = ldlt.compute(equations.mass).solve(equations.force); });
}

template <class Model>
void right_hand_side(benchmark::State& state, const Scene& scene, const Model& model) {
  VectorXd y = ode::state(scene.q, scene.v);
  VectorXd dydt(y.size());
  benchmark::DoNotOptimize(y.data());
  benchmark::DoNotOptimize(dydt.data());
  ode::System<Model, VectorXd> f(model, y);
  repeat(state, [&] { f(0.0, y, dydt); });
}

void whole_by_mass_matrix(benchmark::State& state) {
  const Scene scene{state.range(0)};
  right_hand_side(state, scene, scene.pendulum.mass_matrix_form());
}

void whole_by_tensions(benchmark::State& state) {
  const Scene scene{state.range(0)};
  right_hand_side(state, scene, scene.pendulum);
}

void up_to_1000(benchmark::internal::Benchmark* family) {
  for (const int n : {2, 3, 5, 10, 20, 30, 50, 100, 200, 300, 500, 1000}) family->Arg(n);
  family->Complexity();
}

BENCHMARK(assembly)->Apply(up_to_1000);
BENCHMARK(crout_solve)->Apply(up_to_1000);
BENCHMARK(eigen_ldlt_solve)->Apply(up_to_1000);
BENCHMARK(whole_by_mass_matrix)->Apply(up_to_1000);
BENCHMARK(whole_by_tensions)->Apply(up_to_1000)->Arg(3000)->Arg(10'000)->Arg(30'000)->Arg(100'000);

}  // namespace
}  // namespace bench

BENCHMARK_MAIN();
