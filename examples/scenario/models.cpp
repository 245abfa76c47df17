#include "scenario/models.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <odestep/model/linear.hpp>
#include <odestep/systems/chain.hpp>
#include <odestep/systems/coupled_pendulums.hpp>
#include <odestep/systems/linear_double_pendulum.hpp>
#include <odestep/systems/oscillators.hpp>
#include <odestep/systems/pendulum.hpp>
#include <odestep/systems/pendulum_mass_matrix.hpp>
#include <odestep/systems/plane_flows.hpp>

#include "scenario/erased_model.hpp"
#include "scenario/trebuchet.hpp"

namespace scenario {
namespace {

namespace ode = odestep;
using Built = Expected<std::unique_ptr<Model>>;

constexpr double two_pi = 2 * std::numbers::pi;
constexpr int most_links_by_mass_matrix = 2000;

double number(const Values& values, const char* name) { return std::get<double>(values.at(name)); }

const std::string& word(const Values& values, const char* name) {
  return std::get<std::string>(values.at(name));
}

ode::Vec<double> vector(const Values& values, const char* name) {
  return to_vector<double>(std::get<Numbers>(values.at(name)));
}

ode::Mat<double> matrix(const Values& values, const char* name) {
  const Rows& rows = std::get<Rows>(values.at(name));
  ode::Mat<double> result(rows.size(), rows.size());
  for (ode::Index i = 0; i < result.rows(); ++i) {
    for (ode::Index j = 0; j < result.cols(); ++j) result(i, j) = rows[i][j];
  }
  return result;
}

Energy conserved_if(bool condition) { return condition ? Energy::conserved : Energy::varying; }

template <class Body>
std::vector<Position> bodies_of(const Body& model, const ode::Vec<double>& q) {
  const auto positions = model.positions(q);
  std::vector<Position> bodies(q.size());
  for (ode::Index i = 0; i < q.size(); ++i) bodies[i] = {positions(0, i), positions(1, i)};
  return bodies;
}

template <class Links>
Pose draw_pendulum(const Links& model, const ode::Vec<double>& q) {
  Pose pose{.bodies = bodies_of(model, q), .rods = {{Position{}}}};
  for (const Position& body : pose.bodies) pose.rods[0].push_back(body);
  return pose;
}

Pose draw_coupled_pendulums(const ode::CoupledPendulums<>& model, const ode::Vec<double>& q) {
  Pose pose{.bodies = bodies_of(model, q), .springs = {{}}};
  for (ode::Index i = 0; i < q.size(); ++i) {
    const Position pivot{static_cast<double>(i) * model.d, 0};
    pose.rods.push_back({pivot, pose.bodies[i]});
    pose.springs[0].push_back({pivot.x + model.b * std::sin(q[i]), -model.b * std::cos(q[i])});
  }
  return pose;
}

Built build_pendulum(const Values& p) {
  const ode::Pendulum<> pendulum(vector(p, "m"), vector(p, "l"), number(p, "g"));
  if (word(p, "route") == "tension") return erase(pendulum, Energy::conserved, draw_pendulum);
  if (number(p, "n") > most_links_by_mass_matrix) {
    return Error{
        fmt::format("the route mass_matrix takes at most {} links", most_links_by_mass_matrix)};
  }
  return erase_with_form(pendulum, pendulum.mass_matrix_form(), Energy::conserved, draw_pendulum);
}

Built build_coupled_pendulums(const Values& p) {
  return erase(ode::CoupledPendulums<>{.m = vector(p, "m"),
                                       .l = vector(p, "l"),
                                       .g = number(p, "g"),
                                       .k = number(p, "k"),
                                       .b = number(p, "b"),
                                       .d = number(p, "d")},
               Energy::conserved, draw_coupled_pendulums);
}

Built build_chain(const Values& p) {
  ode::Chain<> chain{.m = number(p, "m"), .k = number(p, "k"), .ends = ode::ChainEnds::fixed_fixed};
  if (word(p, "ends") == "fixed_free") chain.ends = ode::ChainEnds::fixed_free;
  if (word(p, "ends") == "free_free") chain.ends = ode::ChainEnds::free_free;
  return erase(chain, Energy::conserved);
}

Built build_linear(const Values& p) {
  const ode::Mat<double> C = matrix(p, "C");
  const ode::Mat<double> K = matrix(p, "K");
  const ode::Vec<double> F = vector(p, "F");
  const auto history = [Omega = number(p, "Omega")](auto t) { return std::cos(Omega * t); };
  // A scenario spells out every entry, so a triangular matrix is meant as it stands.
  const auto whole = [](const ode::Mat<double>& A) { return ode::detail::to_sparse<double>(A); };
  const auto model = ode::linear(matrix(p, "M"), whole(C), whole(K), ode::load(F, history));
  const ode::Vec<double> rest = ode::Vec<double>::Zero(2 * F.size());
  if (ode::System system(model, rest); system.prepare())
    return Error{"M (mass) must be symmetric and positive definite"};
  return erase(model, conserved_if(C.isZero(0) && F.isZero(0) && K == K.transpose()));
}

Built build_linear_double_pendulum(const Values& p) {
  const ode::LinearDoublePendulum<> model{.m = number(p, "m"),
                                          .l = number(p, "l"),
                                          .g = number(p, "g"),
                                          .F0 = number(p, "F0"),
                                          .Omega = number(p, "Omega")};
  return erase(model, conserved_if(model.F0 == 0 || model.Omega == 0), draw_pendulum);
}

Built build_oscillator(const Values& p) {
  const ode::Oscillator<> model{.omega0 = number(p, "omega0"),
                                .zeta = number(p, "zeta"),
                                .f = number(p, "f"),
                                .Omega = number(p, "Omega")};
  return erase(model, conserved_if(model.zeta == 0 && model.f == 0));
}

Built build_duffing(const Values& p) {
  return erase(ode::Duffing<>{.omega0 = number(p, "omega0"), .a = number(p, "a")},
               Energy::conserved);
}

Built build_duffing_forced(const Values& p) {
  const ode::ForcedDuffing<> model{.delta = number(p, "delta"),
                                   .k1 = number(p, "k1"),
                                   .k3 = number(p, "k3"),
                                   .f = number(p, "f"),
                                   .Omega = number(p, "Omega")};
  return erase(model, conserved_if(model.delta == 0 && model.f == 0));
}

Built build_circle(const Values&) { return erase(ode::Circle{}, Energy::undefined); }

Built build_decay(const Values& p) {
  return erase(ode::Decay<>{.k = number(p, "k")}, Energy::undefined);
}

Field scalar(std::string_view name, std::string_view unit, std::string_view about, double usual,
             Bound bound = Bound::none) {
  return {.name = name, .unit = unit, .about = about, .usual = usual, .bound = bound};
}

Field list(std::string_view name, std::string_view unit, std::string_view about, double usual,
           std::optional<double> first = {}, Bound bound = Bound::none) {
  return {name, unit, about, Shape::list, usual, first, bound};
}

Field square(std::string_view name, std::string_view unit, std::string_view about,
             double diagonal) {
  return {name, unit, about, Shape::matrix, diagonal};
}

Field count(std::string_view about, double usual) { return {"n", "", about, Shape::count, usual}; }

Field choice(std::string_view name, std::string_view about, Names choices) {
  return {.name = name,
          .unit = "",
          .about = about,
          .shape = Shape::choice,
          .choices = std::move(choices)};
}

std::vector<ModelEntry> make_catalogue() {
  const Field masses = list("m", "kg", "mass", 1, {}, Bound::positive);
  const Field lengths = list("l", "m", "length", 1, {}, Bound::positive);
  const Field gravity = scalar("g", "m/s^2", "gravity", 9.81);
  const Field omega0 = scalar("omega0", "rad/s", "natural frequency", two_pi);
  const Field spin = list("v", "rad/s", "angular velocity", 0);
  const Field velocity = list("v", "m/s", "velocity", 0);
  const Field point = list("y", "", "state", 0, 1);
  const char* angle = "angle from the downward vertical";
  return {
      {.name = "pendulum",
       .about = "point masses on rigid rods, hung in series",
       .parameters = {count("number of links", 3), masses, lengths, gravity,
                      choice("route", "way to the accelerations", {"tension", "mass_matrix"})},
       .initial = {list("q", "rad", angle, 1), spin},
       .build = build_pendulum},
      {.name = "coupled_pendulums",
       .about = "simple pendulums in a row, joined by springs",
       .parameters = {count("number of pendulums", 2), masses, lengths, gravity,
                      scalar("k", "N/m", "spring stiffness", 10, Bound::not_negative),
                      scalar("b", "m", "distance from pivot to spring", 1, Bound::positive),
                      scalar("d", "m", "distance between pivots", 2, Bound::positive)},
       .initial = {list("q", "rad", angle, 0, 0.5), spin},
       .build = build_coupled_pendulums},
      {.name = "chain",
       .about = "equal masses in a line, joined by equal springs",
       .parameters = {count("number of masses", 10), scalar("m", "kg", "mass", 1, Bound::positive),
                      scalar("k", "N/m", "spring stiffness", 10, Bound::positive),
                      choice("ends", "how the ends are held",
                             {"fixed_fixed", "fixed_free", "free_free"})},
       .initial = {list("q", "m", "displacement", 0, 0.1), velocity},
       .build = build_chain},
      {.name = "linear",
       .about = "M q'' + C q' + K q = F cos(Omega t)",
       .parameters = {count("number of coordinates", 2), square("M", "kg", "mass", 1),
                      square("C", "N s/m", "damping", 0), square("K", "N/m", "stiffness", 10),
                      list("F", "N", "amplitude of the force", 0),
                      scalar("Omega", "rad/s", "frequency of the force", 0)},
       .initial = {list("q", "m", "displacement", 0, 0.1), velocity},
       .build = build_linear},
      {.name = "linear_double_pendulum",
       .about = "two equal links at small angles, whose slow mode is driven by F0 sin(Omega t)",
       .parameters = {scalar("m", "kg", "mass", 2, Bound::positive),
                      scalar("l", "m", "length", 0.5, Bound::positive), gravity,
                      scalar("F0", "N", "amplitude of the force", 20),
                      scalar("Omega", "rad/s", "frequency of the force", two_pi)},
       .initial = {list("q", "rad", angle, 0),
                   list("v", "rad/s", "angular velocity", -1.85996342, -1.31519275)},
       .coordinates = 2,
       .build = build_linear_double_pendulum},
      {.name = "oscillator",
       .about = "q'' + 2 zeta omega0 q' + omega0^2 q = f cos(Omega t)",
       .parameters = {omega0, scalar("zeta", "", "damping ratio", 0.02),
                      scalar("f", "m/s^2", "force per unit mass", 0),
                      scalar("Omega", "rad/s", "frequency of the force", 0)},
       .initial = {list("q", "m", "displacement", 0.01), velocity},
       .coordinates = 1,
       .energy_unit = "J/kg",
       .build = build_oscillator},
      {.name = "duffing",
       .about = "q'' = -omega0^2 q (1 + a q^2)",
       .parameters = {omega0, scalar("a", "1/m^2", "hardening", 0.1)},
       .initial = {list("q", "m", "displacement", 2), velocity},
       .coordinates = 1,
       .t = 6,
       .energy_unit = "J/kg",
       .build = build_duffing},
      {.name = "duffing_forced",
       .about = "q'' + delta q' + k1 q + k3 q^3 = f cos(Omega t)",
       .parameters = {scalar("delta", "1/s", "damping", 0.3),
                      scalar("k1", "1/s^2", "linear stiffness", -1),
                      scalar("k3", "1/(m s)^2", "cubic stiffness", 1),
                      scalar("f", "m/s^2", "force per unit mass", 0.5),
                      scalar("Omega", "rad/s", "frequency of the force", 1.2)},
       .initial = {list("q", "m", "displacement", 1), velocity},
       .coordinates = 1,
       .energy_unit = "J/kg",
       .build = build_duffing_forced},
      {.name = "circle",
       .about = "y' = (-y[1], y[0]), a rotation",
       .parameters = {},
       .initial = {point},
       .coordinates = 2,
       .build = build_circle},
      {.name = "decay",
       .about = "y' = (-k y[0], 1)",
       .parameters = {scalar("k", "1/s", "rate", 10)},
       .initial = {point},
       .coordinates = 2,
       .t = 1,
       .build = build_decay},
      trebuchet_entry(),
  };
}

}  // namespace

Numbers Field::default_list(std::size_t length) const {
  Numbers numbers(length, usual);
  numbers[0] = first.value_or(usual);
  return numbers;
}

std::size_t ModelEntry::default_coordinates() const {
  for (const Field& field : parameters) {
    if (field.shape == Shape::count) return static_cast<std::size_t>(field.usual);
  }
  return coordinates;
}

std::vector<Field> ModelEntry::fields() const {
  std::vector<Field> all = parameters;
  all.insert(all.end(), initial.begin(), initial.end());
  return all;
}

const std::vector<ModelEntry>& models() {
  static const std::vector<ModelEntry> catalogue = make_catalogue();
  return catalogue;
}

}  // namespace scenario
