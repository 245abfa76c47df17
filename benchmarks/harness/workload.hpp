#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "harness/timing.hpp"

namespace bench {

// One side of a comparison of fixed work. Only `run` is timed; `answers` then gives what it found.
struct Workload {
  Job run;
  std::function<std::vector<double>()> answers;
};

// Times the sides as time_interleaved does, and throws unless every answer is within `tolerance`
// of the first side's.
std::vector<double> race(const std::vector<Workload>& sides, double tolerance, int rounds,
                         Clock clock = thread_cpu_clock);

// Calls kernel(input, output) on each input. Every output is kept, and the fence stops the compiler
// from merging neighbouring calls, so each is done in full and on its own.
template <class Input, class Output, class Kernel>
Workload map_workload(std::vector<Input> inputs, const Output& blank, Kernel kernel) {
  auto outputs = std::make_shared<std::vector<Output>>(inputs.size(), blank);
  return {[inputs = std::move(inputs), outputs, kernel = std::move(kernel)]() mutable {
            Output* output = outputs->data();
            for (const Input& input : inputs) {
              kernel(input, *output++);
              std::atomic_signal_fence(std::memory_order_seq_cst);
            }
          },
          [outputs] {
            std::vector<double> all;
            for (const Output& output : *outputs)
              all.insert(all.end(), output.data(), output.data() + output.size());
            return all;
          }};
}

}  // namespace bench
