// Runs the sample that the first argument names, with the other arguments.
#include "samples.hpp"

int main(int argc, char** argv) {
  const auto sample = samples::by_name().find(argc > 1 ? argv[1] : "");
  return sample == samples::by_name().end() ? 2 : sample->second(argc - 1, argv + 1);
}
