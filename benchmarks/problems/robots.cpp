#include "problems/robots.hpp"

#include <cstdlib>
#include <random>

#include "ours/robots.hpp"
#include "problems/extrapolation.hpp"

namespace bench::robots {

bool has_files() { return std::getenv("ODESTEP_DATA") != nullptr; }

std::string path_of(const std::string& file) {
  const char* folder = std::getenv("ODESTEP_DATA");
  return std::string(folder != nullptr ? folder : ".") + "/urdf/" + file;
}

std::vector<Link> links_of(const std::string& file) {
  namespace spatial = odestep::detail::spatial;
  const auto entries = [](const spatial::Matrix<double>& m) {
    return std::array{m.x.x, m.x.y, m.x.z, m.y.x, m.y.y, m.y.z, m.z.x, m.z.y, m.z.z};
  };
  const auto robot = our_robot(file);
  std::vector<Link> links;
  for (const auto& link : robot.parts().links) {
    const auto [rotation, origin] = link.placement;
    const spatial::Vector<double> centre = (1 / link.inertia.mass()) * link.inertia.first_moment();
    const auto central = spatial::Frame<double>{.origin = -centre}.inertia_outward(link.inertia);
    links.push_back({link.parent,
                     link.kind == spatial::Link<double>::slides,
                     entries(rotation),
                     {origin.x, origin.y, origin.z},
                     link.inertia.mass(),
                     {centre.x, centre.y, centre.z},
                     entries(central.angular)});
  }
  return links;
}

Table states_of(std::size_t joints) {
  std::mt19937 engine(18);
  std::uniform_real_distribution<double> between(-1.5, 1.5);
  Table states(64, Numbers(2 * joints));
  for (Numbers& state : states) {
    for (double& x : state) x = between(engine);
  }
  return states;
}

Problem fall_problem() {
  const auto reference = [](const Numbers& start, long double tolerance) {
    using State = odestep::Vec<long double>;
    State slope(start.size());
    odestep::System system(our_robot(fall_file), slope);
    const auto f = [&](long double t, const long double* y, long double* dydt) {
      system(t, State::Map(y, slope.size()), slope);
      std::copy(slope.begin(), slope.end(), dydt);
    };
    return extrapolate(f, Exact(start.begin(), start.end()), fall_time, tolerance);
  };
  return {.name = fall_name,
          .start = {0.043, 1.622, -1.281, 1.615, -0.677, -0.276, 0.983, -0.272, 0.149, -1.417,
                    0.761, 0.114},
          .spread = 1e-3,
          .targets = {1e-6},
          .reference = reference};
}

}  // namespace bench::robots
