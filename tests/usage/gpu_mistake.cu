// An event that views the host's memory must be refused at compile time.
#include <odestep/cuda.hpp>

#ifdef MISTAKE
struct Wall {
  Eigen::Map<const Eigen::Vector2d> normal;

  ODESTEP_HOST_DEVICE double operator()(double, const Eigen::Vector2d& y) const {
    return normal.dot(y);
  }
};

auto run_to(const Wall& wall, const std::vector<Eigen::Vector2d>& starts) {
  return odestep::solve_ensemble(odestep::Circle{}, {0, 1}, starts, odestep::Euler{}, {.step = 0.1},
                                 odestep::OnGpu{}, odestep::event(wall));
}
#endif
