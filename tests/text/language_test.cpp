// What a text means, however it is spelt, and what is said of its mistakes.
#include <odestep/text.hpp>
#include <string>
#include <utility>
#include <vector>

#include "support/common.hpp"

namespace test {
namespace {

double parameter_value(const std::string& expression) {
  const auto model = ode::parse("x' = 0\nx(0) = 0\na = 1.25\nb = -0.5\nv = " + expression);
  INFO(expression << ": " << model.message());
  REQUIRE(model.ok());
  return model.value("v", 0.0, model.start());
}

// Its start and its rates at one point, which is all that a run depends on.
Vector fingerprint(const std::string& text) {
  const auto model = ode::parse(text);
  INFO(text << '\n' << model.message());
  REQUIRE(model.ok());
  const Vector y = model.start().array() + 0.3;
  Vector rates = y;
  model(0.7, y, rates);
  Vector both(2 * y.size());
  both << model.start(), rates;
  return both;
}

std::string repeated(const std::string& part, int count) {
  std::string text;
  for (int i = 0; i < count; ++i) text += part;
  return text;
}

TEST_CASE("operators bind as in mathematics") {
  const std::pair<const char*, double> cases[] = {{"-3^2", -9},
                                                  {"2^3^2", 512},
                                                  {"2**-2", 0.25},
                                                  {"8/4/2", 1},
                                                  {"1/2", 0.5},
                                                  {"2 - 3 - 4", -5},
                                                  {"2*-3", -6},
                                                  {"1 + 2*3^2", 19},
                                                  {"-b^2", -0.25},
                                                  {"b^3", -0.125},
                                                  {"(a + 2.75)^1.5", 8},
                                                  {"(a + 2.75)^-1.5", 0.125},
                                                  {"2^a⁰", 2},
                                                  {"b⁻²", 4},
                                                  {"1.5e+2 + .5 + 2. + 25E-2", 152.75},
                                                  {"[1 + {2}]*3", 9},
                                                  {"1 < 2 < 3", 1},
                                                  {"3 > 2 > 2", 0},
                                                  {"1 or 1 and 0", 1},
                                                  {"not a > 2 and b != 0", 1},
                                                  {"if(a = 1.25, 1, 2)", 1},
                                                  {"5*(a ≥ 1)", 5},
                                                  {"mod(-1, 3)", 2},
                                                  {"sign(b) + 2*sign(0)", -1},
                                                  {"ceil(a) + floor(b)", 1},
                                                  {"max(0,5)", 5},
                                                  {"SQRT(16)", 4},
                                                  {"ln(1) + log(1)", 0},
                                                  {"1.0000000000000002e-1", 1.0000000000000002e-1},
                                                  {"π", pi},
                                                  {"atan2(0, b)", pi}};
  for (const auto& [expression, value] : cases) CHECK(parameter_value(expression) == value);
  CHECK(std::abs(parameter_value("log10(1000)") - 3) < 1e-15);
  CHECK(std::isnan(parameter_value("sign(sqrt(b))")));
}

struct Written {
  std::string text;
  double value;
  int binding;  // 0 for a sum, 1 for a product, 2 for a sign, 3 for a power, 4 for an operand
};

// NOLINTNEXTLINE(misc-no-recursion): to the depth given
Written random_text(Random& random, int depth) {
  const auto pick = [&](int count) { return static_cast<int>(random.between(0, count)); };
  const auto at_least = [](const Written& x, int binding) {
    return x.binding >= binding ? x.text : "(" + x.text + ")";
  };
  if (depth == 0) {
    const Written leaves[] = {{"a", 1.25, 4}, {"b", -0.5, 4}, {"3", 3, 4}, {"0.75", 0.75, 4}};
    return leaves[pick(4)];
  }
  const Written x = random_text(random, depth - 1);
  const Written y = random_text(random, pick(depth));
  const char* const times[] = {"*", " × ", "·"};
  const std::string minus = pick(2) == 0 ? "-" : " − ";
  switch (pick(7)) {
    case 0:
      return {x.text + " + " + at_least(y, 1), x.value + y.value, 0};
    case 1:
      return {x.text + minus + at_least(y, 1), x.value - y.value, 0};
    case 2:
      return {at_least(x, 1) + times[pick(3)] + at_least(y, 2), x.value * y.value, 1};
    case 3:
      return {at_least(x, 1) + "/" + at_least(y, 2), x.value / y.value, 1};
    case 4:
      return {minus + at_least(x, 2), -x.value, 2};
    case 5:
      return {at_least(x, 4) + (pick(2) == 0 ? "^2" : "²"), x.value * x.value, 3};
    default:
      return {"sin(" + x.text + ")", std::sin(x.value), 4};
  }
}

TEST_CASE("random expressions with the fewest brackets have their values") {
  Random random(18);
  int compared = 0;
  for (int trial = 0; trial < 150; ++trial) {
    const Written written = random_text(random, 5);
    if (!(std::abs(written.value) < 1e6)) continue;
    CHECK(std::abs(parameter_value(written.text) - written.value) <=
          1e-12 * (1 + std::abs(written.value)));
    ++compared;
  }
  CHECK(compared > 120);
}

TEST_CASE("text as people type and paste it is the clean text") {
  const Vector clean = fingerprint(
      "mu = 2\nx'' = mu*(1 - x^2)*x' - x^3\nu' = -u*x\nx(0) = 0.5\nx'(0) = -1\nu(0) = 2\n");
  CHECK(distance(clean, ode::vec(0.5, -1, 2, -0.7, -0.504 - 0.512, -1.84)) < 1e-15);
  for (const char* text :
       {"μ = 2\nθ'' = µ×(1 − θ²)·θ′ – θ³\nu′ = −u⋅θ\nθ(0) = 0.5\nθ’(0) = −1\nu(0) = 2",
        "\ufeffmu = 2;\r\n\r\nx″ = mu*(1 - x**2)*x' - x**3;\r\nu' = -u*x;  # ü \xff\r\nx(0) = 0.5; "
        "x'(0) = -1;;\r\nu(0) = 2;\r\n\x1a",
        "\tmu\u00a0=\u00a02\rd^2x/dt^2 = mu*(1 - x^2)*dx/dt - x^3\rdu/dt = -u*x\rx(0.0) = .5\r"
        "dx/dt(0) = -1\ru(0) = 2",
        "mu = 2\nd²x/dt² = mu*(1 - x(t)^2)*d(x)/dt - x(t)^3\ndu(t)/dt = -u(t)*x\nx(0) = 0.5\n"
        "x'(0) = -1\nu(0) = 2",
        "u(0) = 2\nx'(0) = -1\nx(0) = u(0)/4\nu' = -𝑢*𝑥\nd2x/dt2 = mu*(1 - x^2)*x' - x^3\nmu = "
        "2"}) {
    CHECK(fingerprint(text) == clean);
  }
}

TEST_CASE("every name but t is the user's") {
  for (const std::string name :
       {"gamma", "E",     "e",    "I",    "S",  "lambda", "pi",  "T",  "sign", "max",
        "floor", "force", "stop", "when", "or", "dt",     "int", "Δx", "ω₀",   "k_1"}) {
    const auto named = [&](std::string text) {
      for (auto at = text.find("NAME"); at != std::string::npos; at = text.find("NAME"))
        text.replace(at, 4, name);
      return fingerprint(text);
    };
    CHECK(named("NAME = 3\nx' = NAME*max(x, 0)\nx(0) = 0.7") == ode::vec(0.7, 3));
    CHECK(named("NAME' = 2*NAME\nNAME(0) = 0.7") == ode::vec(0.7, 2));
  }
  CHECK(fingerprint("dx = 6\ndt = 3\nx' = dx/dt\nx(0) = 1") == ode::vec(1, 2));
}

TEST_CASE("a mistake gets one message, with its place and what to write") {
  struct Case {
    const char* text;
    int line;
    int column;
    const char* words;
  };
  // Each follows the line "x(0) = 1".
  const Case cases[] = {
      {"x' = 2x", 2, 7, "write 2*x"},
      {"x' = −θ·(x)(x)", 2, 12, "write )*("},
      {"x' = sin x", 2, 6, "write sin(x)"},
      {"x' = sin²(x)", 2, 6, "write sin(x)^2"},
      {"x' = arcsin(x)", 2, 6, "no function arcsin"},
      {"x' = atan2(x)", 2, 11, "atan2 takes 2 values, not 1"},
      {"x' = 0,5*x", 2, 7, "write 0.5"},
      {"x' = max(x, 0,5)", 2, 14, "write 0.5"},
      {"x' = (0,5)", 2, 8, "write 0.5"},
      {"x' = 9.81 m/s^2", 2, 11, "put # before it"},
      {"x' = 1e999", 2, 6, "too large"},
      {"x' = -k*x", 2, 7, "write k = ..."},
      {"x' = -X", 2, 7, "write x if you mean that"},
      {"k = 1\nx' = -kx", 3, 7, "write k*x"},
      {"k = 1\nx' = exp(-k(t))", 3, 11, "write k*t"},
      {"x' = e^x", 2, 6, "write exp(x)"},
      {"x' = 1\r\n\r\nx' = 2", 4, 1, "x' is defined twice, here and in line 2"},
      {"y' = 1\ny = 2", 3, 1, "write y(0) = ..."},
      {"x' = a\na = b + 1\nb = 2*a", 4, 7, "a needs b, which needs a"},
      {"x' = x'", 2, 6, "circular"},
      {"x' = y\ny' = x", 3, 1, "y has no start; write y(0) = ..."},
      {"y' = 1\ny(0) = 0", 1, 1, "x has a start but no equation"},
      {"x' = 1\nx'(0) = 1", 3, 1, "not of second order"},
      {"x' = 1\nx(1) = 1", 3, 2, "is at t = 0"},
      {"x' = (x + (1", 2, 11, "write )"},
      {"x' = x + 1)", 2, 11, "write ("},
      {"x' = x +  # and more", 2, 9, "missing before the end of the line"},
      {"My first model", 2, 1, "put # before a title"},
      {"2*x' = x", 2, 1, "the left side is one name"},
      {"x''' = x", 2, 1, "first or second order"},
      {"x' = 1\nt = 5", 3, 1, "t is the time"},
      {"x' = x % 2", 2, 8, "mod(a, b)"},
      {"x' = \x1b[31m", 2, 6, "U+001B"},
      {"x' = 2 \xd7 x", 2, 8, "not UTF-8"},
      {"x' = 1\ny' = 1\ny(0) = 1/0", 4, 1, "y(0) is not a finite number"},
      {"k = sqrt(-1)\nx' = if(k > 0, 1, 2)", 2, 5, "k is not a finite number"},
      {"x' = 1\n0 = x", 3, 5, "each needs one name that has a start"},
      {"0 = x - 1\ny' = x'\ny(0) = 0", 3, 6, "which no equation gives"},
      {"0 = x - 1\ny' = 1\ny(0) = x", 4, 8, "only found by the run"},
      {"lagrangian: -x^2", 1, 1, "no term in x'^2"},
      {"lagrangian: x'^2 + x''", 2, 20, "circular"},
      {"lagrangian: x'^2*m\nm' = 1\nm(0) = 1", 2, 13, "has an equation of its own"},
      {"x'' = 1\nforce x: 1", 3, 7, "x is none"},
      {"x' = 1\nwhen x > 2 stop", 3, 1, "a colon is missing"},
      {"x' = 1\nwhen x: stop", 3, 6, "write a condition"},
      {"x' = 1\nwhen x > 2:", 3, 12, "does nothing"},
      {"x' = 1\nwhen x > 2: x' = 0", 3, 13, "cannot set x'"},
      {"x' = 1\nwhen x > 2: x = 0; x = 1", 3, 20, "set twice"},
      {"x' = 1\nv = 2*x\nwhen x > 2: v = 0", 3, 1, "no event can set it"},
      {"x' = 1\nwhen max(t, 1) == 1: stop", 3, 6, "write < or >"},
      {"mu = if(x' == 0, 1, 0.5)\nx'' = 0.7 - mu*sign(x')", 2, 6, "equal for an instant"},
      {"x' = if(t == 5, 100, 0)", 2, 6, "equal for an instant"},
      {"x' = 1,000", 2, 7, "write 1.000 or 1000"},
      {"x' = 1 000", 2, 8, "remove the space"},
      {"x' = 1.5×10−3", 2, 12, "write 10^-3"},
      {"x' = 1.5x10^-3", 2, 9, "1.5e-3"},
      {"x' = sin⁻¹(x)", 2, 6, "asin"},
      {"x' = log(8,2)", 2, 9, "log(x)/log(b)"},
      {"x' = x(t-1)", 2, 7, "no delays"},
      {"x' = 1 if t < 1 else 0", 2, 8, "if(condition, a, b)"},
      {"dx/dy = -x", 2, 4, "derivatives are by t"},
      {"x' = 1\nwhen t > 1: stop\n  x = 2", 4, 3, "put ; between them"},
      {"x' = 1\nk = 1\nwhen k > 0: stop", 4, 6, "never changes"}};
  for (const auto& [text, line, column, words] : cases) {
    const auto model = ode::parse("x(0) = 1\n" + std::string(text));
    INFO(text << '\n' << model.message());
    CHECK(!model.ok());
    CHECK(std::pair(model.line(), model.column()) == std::pair(line, column));
    CHECK(model.message().starts_with("line " + std::to_string(line) + ", column "));
    CHECK(mentions(model.message(), words));
  }
  CHECK(ode::parse("\ufeffx' = 2x").column() == 7);
  CHECK(mentions(ode::parse("# nothing").message(), "there is no equation"));
}

TEST_CASE("a text is taken up to its limits, and refused past them") {
  const auto nested = [](int depth) { return repeated("(", depth) + "a" + repeated(")", depth); };
  CHECK(parameter_value(nested(100)) == 1.25);
  const std::string head = "x(0) = 1\nx' = ";
  for (const std::string& deep : {nested(101), repeated("x^", 5000) + "x", repeated("sin(", 5000)})
    CHECK(mentions(ode::parse(head + deep).message(), "nested 100 deep"));
  CHECK(parameter_value(repeated("-", 3001) + "a") == -1.25);
  CHECK(mentions(ode::parse(std::string((1 << 20) + 1, ' ')).message(), "1 MiB"));
  CHECK(mentions(ode::parse(head + repeated("k", 101)).message(), "100 characters"));
  CHECK(mentions(ode::parse(head + "1\n" + repeated("when t>1:stop\n", 1001)).message(),
                 "1000 events"));

  // Each name needs the one after it, and its derivative does too.
  std::string chain = "x(0) = 1\nx' = a0'\na500 = t^2\n";
  for (int i = 0; i < 500; ++i)
    chain += "a" + std::to_string(i) + " = a" + std::to_string(i + 1) + " + t\n";
  CHECK(distance(fingerprint(chain), ode::vec(1, 501.4)) < 1e-10);
}

}  // namespace
}  // namespace test
