// Writes the source that defines `emitted`.
#include <fstream>
#include <string>

#include "compile/random_expressions.hpp"

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  std::ofstream file(argv[1]);
  using Vector = odestep::Vec<double>;
  std::string names = "each";
  file << odestep::emit_cpp(
      odestep::compile(test::EachOperation{}, Vector(Vector::Ones(test::operation_count))), names);
  for (int seed = 0; seed < test::expression_count; ++seed) {
    const std::string name = "random_" + std::to_string(seed);
    file << odestep::emit_cpp(
        odestep::compile(test::RandomExpression(seed), Vector(Vector::Ones(3))), name);
    names += ", " + name;
  }
  file << "namespace test {\nusing Emitted = void (*)(double, const double*, double*);\n"
       << "Emitted emitted(int index) {\n  const Emitted all[]{" << names
       << "};\n  return all[index];\n}\n}\n";
  return file.flush() ? 0 : 1;
}
