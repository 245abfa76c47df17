// Constraints: flat poses, redundancy, singular masses, driving and rolling. The figures are from
// closed forms or reduced equations, checked with SciPy; Andrews' squeezer is from the Bari Test
// Set.
#include "combinations/compile_alike.hpp"
#include "mechanisms/support.hpp"

namespace test {
namespace {

TEST_CASE("Andrews' squeezer") {
  const auto model = typed(R"(
    r = 0.007; d = 0.028; a = 0.0115; b = 0.00579; c = 0.04
    m2 = 0.00365; m4 = 0.00706
    M22 = m2*a^2 + 4.41e-7
    M12 = M22 - m2*a*r*cos(q2)
    M11 = 2*M12 - M22 + m2*r^2 + 0.04325*0.00092^2 + 2.194e-6
    M33 = 0.02373*(0.01874^2 + 0.01043^2) + 5.255e-6
    M44 = m4*b^2 + 5.667e-7
    M45 = M44 + m4*b*c*sin(q4)
    M55 = 2*M45 - M44 + m4*c^2 + 0.0705*(0.02308^2 + 0.00916^2) + 1.169e-5
    M67 = M44 - m4*b*c*sin(q6)
    M77 = 2*M67 - M44 + m4*c^2 + 0.05498*(0.01228^2 + 0.00449^2) + 1.912e-5
    X = 0.02*cos(q3) + 0.018*sin(q3) - 0.05035
    Y = 0.02*sin(q3) - 0.018*cos(q3) - 0.03927
    V = 2265*(sqrt(X^2 + Y^2) - 0.07785)^2 - 0.033*q1
    T1 = M11*q1'^2 + 2*M12*q1'*q2' + M22*q2'^2 + M33*q3'^2
    T2 = M44*q4'^2 + 2*M45*q4'*q5' + M55*q5'^2 + M44*q6'^2 + 2*M67*q6'*q7' + M77*q7'^2
    lagrangian: (T1 + T2)/2 - V
    x = r*cos(q1) - d*cos(q1 + q2)
    y = r*sin(q1) - d*sin(q1 + q2)
    constraint: x - 0.035*sin(q3) + 0.03635 = 0
    constraint: y + 0.035*cos(q3) - 0.03273 = 0
    constraint: x - 0.02*sin(q4 + q5) - c*cos(q5) + 0.06934 = 0
    constraint: y + 0.02*cos(q4 + q5) - c*sin(q5) + 0.00227 = 0
    constraint: x - 0.02*cos(q6 + q7) - c*sin(q7) + 0.06934 = 0
    constraint: y - 0.02*sin(q6 + q7) + c*cos(q7) + 0.00227 = 0
    q1(0) = -0.06171389001427645; q2(0) = 0; q3(0) = 0.4552798191630704
    q4(0) = 0.2226683901658859; q5(0) = 0.4873649795438426
    q6(0) = -0.2226683901658859; q7(0) = 1.230547444549821)");
  CHECK(distance(model.reactions(0, model.start()).multipliers,
                 -ode::vec(98.5668703962, -6.12268834426, 0, 0, 0, 0)) < 1e-9);
  const Vector q = ode::vec(15.8107711952, -15.7563710584, 0.0408222401, -0.5347301163,
                            0.5244099659, 0.5347301163, 1.0480807410);
  CHECK(distance(to_end(model, 0.03).y.head(7), q) < 1e-7);
  const Vector y = to_end(model, 0.03, model.start(), {.rtol = 1e-13}).y;
  CHECK(distance(y.head(7), q) < 2e-10);
  CHECK(distance(y.tail(7), ode::vec(1139.9203023, -1424.3792952, 11.0329119, 19.2933741, 0.5735699,
                                     -19.2933741, 0.3231791)) < 2e-7);
  CHECK(distance(model.reactions(0.03, y).multipliers,
                 -ode::vec(199.1753481, -29.7553100, 23.0665436, 31.4527253, 22.6424948,
                           11.6173924)) < 2e-7);
}

/// Three cranks and two couplers, by the cranks' tips.
const char* const double_four_bar = R"(
    a = 0; w = 1
    cranks = (x1'^2 + y1'^2 + x2'^2 + y2'^2 + x3'^2 + y3'^2)/6
    first = (x1'^2 + x1'*x2' + x2'^2 + y1'^2 + y1'*y2' + y2'^2)/6
    second = (x2'^2 + x2'*x3' + x3'^2 + y2'^2 + y2'*y3' + y3'^2)/6
    lagrangian: cranks + first + second - 9.81*(y1 + 1.5*y2 + y3)
    constraint: x1^2 + y1^2 = 1
    constraint: (x2 - 1)^2 + y2^2 = 1
    constraint: (x3 - 2)^2 + y3^2 = 1
    constraint: (x2 - x1)^2 + (y2 - y1)^2 = 1
    constraint: (x3 - x2)^2 + (y3 - y2)^2 = 1
    x1(0) = sin(a); y1(0) = cos(a); x1'(0) = w*cos(a); y1'(0) = -w*sin(a)
    x2(0) = x1(0) + 1; y2(0) = y1(0); x2'(0) = x1'(0); y2'(0) = y1'(0)
    x3(0) = x1(0) + 2; y3(0) = y1(0); x3'(0) = x1'(0); y3'(0) = y1'(0))";

/// The same from bodies, and with one coupler a parallelogram.
ode::Multibody<> parallel_cranks(int couplers) {
  ode::Multibody<> linkage(Point(0, -gravity, 0));
  int last = linkage.add(ode::ground, {}, Body::rod(1, {0, 1, 0}));
  for (int k = 1; k <= couplers; ++k) {
    const int coupler = linkage.add(last, {.origin = {0, 1, 0}}, Body::rod(1, {1, 0, 0}));
    last = linkage.add(ode::ground, {.origin = {1.0 * k, 0, 0}}, Body::rod(1, {0, 1, 0}));
    linkage.close_loop(coupler, {.origin = {1, 0, 0}}, last, {0, 1, 0});
  }
  return linkage;
}

Vector leaning(const ode::Multibody<>& linkage, double angle, double speed) {
  Vector y = linkage.start();
  for (int body = 0; body < linkage.body_count(); ++body) {
    y[linkage.q_index(body)] = body % 2 == 0 ? -angle : angle;
    y[linkage.v_index(body)] = body % 2 == 0 ? -speed : speed;
  }
  return y;
}

TEST_CASE("the double four-bar passes its flat poses") {
  const auto tip = ode::vec(0.3284581115, 0.9445185382);
  const auto model = typed(double_four_bar);
  CHECK(distance(to_end(model, 10).y.head(2), tip) < 1e-6);
  CHECK(distance(to_end(model, 10, model.start(), {.rtol = 1e-13}).y.head(2), tip) < 1e-9);

  const auto linkage = parallel_cranks(2);
  const Ending run = to_end(linkage, 10, leaning(linkage, 0, 1));
  CHECK(distance(linkage.motion(0, run.y, {0, 1, 0}).position.head(2), tip) < 1e-6);
  CHECK(std::abs(run.y[linkage.v_index(0)] + 1.5066421808) < 1e-6);
}

/// The angle of n cranks, by the equation for it alone.
double angle_after(int couplers, double angle, double speed, double time) {
  const double rate = gravity * (1.5 * couplers + 0.5) / (couplers + (couplers + 1) / 3.0);
  static const auto reduced = typed("k = 1; a'' = k*sin(a); a(0) = 0");
  return to_end(reduced.with("k", rate), time, ode::vec(angle, speed), {.rtol = 1e-13}).y[0];
}

TEST_CASE("rounding at a flat pose does not stop a run with a tight tolerance", "[long]") {
  const auto points = typed(double_four_bar);
  for (const double speed : {1.1, 1.2, 1.3, 1.4}) {
    const auto model = points.with("w", speed);
    const Vector y = to_end(model, 10, model.start(), {.rtol = 1e-13}).y;
    CHECK(std::abs(y[0] - sin(angle_after(2, 0, speed, 10))) < 1e-9);
  }
}

void check_branches(int starts) {
  Random random(19);
  const auto points = typed(double_four_bar);
  for (int trial = 0; trial < starts; ++trial) {
    const double angle = random.between(-3, 3);
    const double speed = random.between(-4, 4);
    CAPTURE(trial, angle, speed);
    const int couplers = 1 + trial % 2;
    const auto linkage = parallel_cranks(couplers);
    const Vector y = to_end(linkage, 3, leaning(linkage, angle, speed)).y;
    const double expected = angle_after(couplers, angle, speed, 3);
    CHECK(distance(y.head(y.size() / 2), leaning(linkage, expected, 0).head(y.size() / 2)) < 1e-5);

    const double other = angle_after(2, angle, speed, 3);
    const Vector tips = to_end(points.with("a", angle).with("w", speed), 3).y;
    CHECK(distance(tips.segment(4, 2), ode::vec(2 + sin(other), cos(other))) < 1e-5);
  }
}

TEST_CASE("parallel cranks keep to their branch") { check_branches(2); }
TEST_CASE("parallel cranks keep to their branch from any start", "[long]") { check_branches(200); }

TEST_CASE("a run may start in a flat pose, and pass one at a fixed step") {
  const auto linkage = parallel_cranks(1);
  const auto points = typed(double_four_bar).with("a", pi / 2).with("w", 2);
  CHECK(std::abs(to_end(linkage, 1, leaning(linkage, pi / 2, 2)).y[2] +
                 angle_after(1, pi / 2, 2, 1)) < 1e-7);
  CHECK(std::abs(to_end(points, 1).y[5] - cos(angle_after(2, pi / 2, 2, 1))) < 1e-7);
  const auto fixed = ode::solve(points.with("a", 1), {0, 2}, points.with("a", 1).start(),
                                ode::Rk4{}, {.step = 0.005});
  CHECK(std::abs(fixed.y[5] - cos(angle_after(2, 1, 2, 2))) < 1e-6);
}

Point bricard_joint_after(double along, double across, const ode::Options& options) {
  const std::vector<Point> points{{0, 0, 0},  {1, 0, 0},  {1, -1, 0},
                                  {1, -1, 1}, {0, -1, 1}, {0, 0, 1}};
  const auto axis = [](int k) { return Point(Point::Unit((k + 1) % 3)); };
  ode::Multibody<> linkage(Point(0, -gravity, 0));
  int last = ode::ground;
  Point bar = Point::Zero();
  for (int k = 0; k < 5; ++k) {
    const Point origin = bar;
    bar = points[k + 1] - points[k];
    const ode::Mat<double, 3> inertia =
        across * ode::Mat<double, 3>::Identity() + (along - across) * bar * bar.transpose();
    last = linkage.add(last, {.origin = origin, .axis = axis(k)}, {1, bar / 2, inertia});
  }
  linkage.close_loop(ode::ground, {.origin = points[5], .axis = axis(5)}, last, bar);
  return linkage.motion(2, to_end(linkage, 6, linkage.start(), options).y).position;
}

TEST_CASE("Bricard's linkage has a redundant constraint") {
  const Point thick(0.2654007874, -0.8854255620, -0.4647812110);
  CHECK(distance(bricard_joint_after(1 / 600.0, 101 / 1200.0, {}), thick) < 1e-7);
  CHECK(distance(bricard_joint_after(0, 1 / 12.0, {.rtol = 1e-12}),
                 Point(0.2583085221, -0.8844482160, -0.4666383537)) < 2e-10);
}

TEST_CASE("a top in quaternions has a mass that is regular only along its constraint", "[long]") {
  const auto top = typed(R"(
    w1 = 2*(a*b' - b*a' - c*d' + d*c')
    w2 = 2*(a*c' - c*a' - d*b' + b*d')
    w3 = 2*(a*d' - d*a' - b*c' + c*b')
    x = 2*(b*c - a*d); y = a^2 - b^2 + c^2 - d^2; z = 2*(c*d + a*b)
    lagrangian: (15.234375*(w1^2 + w3^2) + 0.46875*w2^2)/2 - 15*9.81*z
    constraint: a^2 + b^2 + c^2 + d^2 = 1
    a(0) = 1; b(0) = 0; c(0) = 0; d(0) = 0
    c'(0) = 75; d'(0) = -4.61538/2)");
  const Vector y = to_end(top, 1).y;
  const auto at_end = [&](const char* name) { return top.value(name, 1.0, y); };
  CHECK(distance(Point(at_end("x"), at_end("y"), at_end("z")),
                 Point(0.1733439641, 0.6400885921, -0.7484907911)) < 1e-7);
}

TEST_CASE("a disc rolls") {
  const auto disc = ode::lagrangian([](const auto& q, const auto& v) {
    const auto [sa, ca] = sincos(q[2]);
    const auto [sb, cb] = sincos(q[3]);
    const auto centre = ode::vec(v[0] + (cb * sa * v[3] + sb * ca * v[2]) / 2,
                                 v[1] - (cb * ca * v[3] - sb * sa * v[2]) / 2, -sb * v[3] / 2);
    const auto spin = v[4] + v[2] * sb;
    return centre.dot(centre) / 2 + (v[3] * v[3] + v[2] * v[2] * cb * cb) / 32 + spin * spin / 16 -
           gravity * cb / 2;
  });
  const auto rolls = ode::with_velocity_constraints(disc, [](const auto& q, const auto& v) {
    return ode::vec(v[0] - v[4] * cos(q[2]) / 2, v[1] - v[4] * sin(q[2]) / 2);
  });
  const Vector start = ode::vec(0, 0, 0, 0.3, 0, 2.5, 0, 0, 0, 5);
  const auto end =
      ode::vec(-2.0837709199, -1.0142721460, -5.4787777766, 0.3961888936, 27.5796974131);
  const auto fast = combinations::compile_alike(rolls, start);
  CHECK(distance(to_end(fast, 5, start).y.head(5), end) < 1e-7);
  const Ending run = ode::solve(rolls, {0, 5}, start, ode::Tsit5{}, {.rtol = 1e-10});
  CHECK(distance(run.y.head(5), end) < 1e-7);
  CHECK(std::abs(rolls.reactions(5, run.y).forces.dot(run.y.tail(5))) < 1e-12);
  CHECK(distance(fast.reactions(5, run.y).multipliers, rolls.reactions(5, run.y).multipliers) <
        1e-12);
}

TEST_CASE("a pivot is driven") {
  const auto end = ode::vec(0.2358879272, -1.0248160900, 0.1521449321, 0.4818912008);
  const auto model = typed(R"(
    x'' = 0; y'' = -9.81; x(0) = 0; y(0) = -1; y'(0) = 0.5
    constraint: (x - 0.2*sin(2*t))^2 + (y - 0.1*sin(5*t))^2 = 1)");
  CHECK(distance(to_end(model, 10).y, end) < 1e-7);

  const auto point =
      ode::mass_matrix(ode::Mat<double, 2>::Identity(),
                       [](auto, const auto&, const auto&) { return ode::vec(0, -gravity); });
  const auto driven = ode::with_constraints(point, [](auto t, const auto& q) {
    return hypot(q[0] - 0.2 * sin(2 * t), q[1] - 0.1 * sin(5 * t)) - 1;
  });
  CHECK(distance(ode::solve(driven, {0, 10}, model.start(), ode::Tsit5{}, {.rtol = 1e-10}).y, end) <
        1e-7);
}

TEST_CASE("constraints that no motion obeys are named") {
  const auto ending = [](const std::string& constraints) {
    const auto model = typed("x'' = 0; y'' = -1; x(0) = 1; y(0) = 0\n" + constraints);
    return ode::solve(model, {0, 2}, model.start());
  };
  CHECK(mentions(ending("constraint: x = 1; constraint: 2*x = 2.001").message(), "contradict"));
  CHECK(mentions(ending("constraint: x' = 1; constraint: x' = 2").message(), "contradict"));
  CHECK(ending("constraint: x = 1; constraint: x = 1 + t^3").t < 0.01);
  CHECK(ending("constraint: (x^2 + y^2 - 1)^2 = 0").status == ode::Status::singular);
  CHECK(ending("constraint: x^2 + y^2 = 1; constraint: (x - 2)^2 + y^2 = 1").status ==
        ode::Status::singular);
  // The crank cannot follow past t = 1.
  const Ending stuck =
      ending("constraint: x^2 + (y + 0.5)^2 = 1.25; constraint: y = (sqrt(1.25) - 0.5)*t");
  CHECK((!stuck.ok() && std::abs(stuck.t - 1) < 1e-3));
}

TEST_CASE("redundant constraints share their force, and a light part is no redundancy") {
  const auto twice = typed("y'' = -8; y(0) = 0; constraint: y = 0; constraint: y = 0");
  CHECK(distance(twice.reactions(0, twice.start()).multipliers, ode::vec(4, 4)) < 1e-14);
  const auto tied = typed(R"(
    lagrangian: (a'^2 + 1e-14*b'^2 + c'^2)/2 + 4*a
    constraint: a = b; constraint: b = c; a(0) = 0; b(0) = 0; c(0) = 0)");
  CHECK(distance(to_end(tied, 1).y.head(3), Point(1, 1, 1)) < 1e-7);
}

}  // namespace
}  // namespace test
