// Add a method by writing its tableau, and watch the error fall at its order.
#include <iostream>
#include <odestep/odestep.hpp>

namespace ode = odestep;

/// Kutta's third-order method.
struct Kutta3 {
  static constexpr ode::Tableau<3> tableau{
      .order = 3, .c = {0, 0.5, 1}, .a = {{}, {0.5}, {-1, 2}}, .b = {1.0L / 6, 2.0L / 3, 1.0L / 6}};
};

int main() {
  for (const double h : {0.1, 0.01, 0.001}) {
    const auto run = ode::solve(ode::Circle{}, {0, 1}, ode::vec(1, 0), Kutta3{}, {.step = h});
    if (!run.ok()) return 1;
    std::cout << "h = " << h << ": error " << (run.y - ode::vec(std::cos(1), std::sin(1))).norm()
              << '\n';
  }
}
