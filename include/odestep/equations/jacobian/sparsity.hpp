// Finds which of n outputs depend on which of n inputs, from the function's values alone.
//
// At first each output is known to depend on one block of inputs, all of them. Each round halves
// the blocks, and moves the inputs in each half to see which outputs answer. Blocks that no output
// shares are moved together, so a sparse function takes some multiple of log n evaluations.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "../../linalg/colouring.hpp"

namespace odestep::detail {

/// Whether some output answers to most of a few inputs picked at random.
bool has_full_row(int n, const auto& probe) {
  constexpr int samples = 32;
  std::vector<char> moved(n);
  std::vector<char> answered(n);
  std::vector<int> answers(n);
  for (int sample = 0; sample < samples; ++sample) {
    const auto j = static_cast<int>((pseudo_random<double>(sample) - 1) * n);
    moved[j] = 1;
    probe(moved, answered);
    moved[j] = 0;
    for (int i = 0; i < n; ++i) answers[i] += answered[i];
  }
  return *std::max_element(answers.begin(), answers.end()) >= samples - 4;
}

/// `probe(moved, answered)` moves the inputs j for which moved[j] is set, and sets answered[i] to
/// whether output i changed. There is no result if the pattern is too large, or too dear for the
/// `allowance` of colouring.hpp.
std::optional<Pattern> find_sparsity(int n, double allowance, const auto& probe) {
  // The search would take thousands of probes to find this out.
  if (n > most_colours && has_full_row(n, probe)) return {};
  int shift = 0;  // a block has 2^shift inputs
  while ((n - 1) >> shift > 0) ++shift;
  Pattern blocks = Pattern::of(n, [&](const auto& add) {
    for (int i = 0; i < n; ++i) add(i, 0);
  });
  std::vector<char> moved(n);
  std::vector<char> answered(n);
  Colouring colouring;
  for (; shift > 0; --shift) {
    if (!colouring.colour(blocks, ((n - 1) >> shift) + 1, allowance)) return {};
    std::vector<char> matters(2 * blocks.columns.size());
    for (int colour = 0; colour < colouring.colours(); ++colour) {
      for (int half = 0; half < 2; ++half) {
        for (int j = 0; j < n; ++j) {
          moved[j] = static_cast<char>(colouring.of_column[j >> shift] == colour &&
                                       (j >> (shift - 1)) % 2 == half);
        }
        probe(moved, answered);
        colouring.for_each(colour, [&](int i, int k) { matters[2 * k + half] = answered[i]; });
      }
    }
    Pattern halves;
    for (int i = 0; i < n; ++i) {
      for (int k = 2 * blocks.starts[i]; k < 2 * blocks.starts[i + 1]; ++k) {
        const int half = 2 * blocks.columns[k / 2] + k % 2;
        if (matters[k] != 0 && half << (shift - 1) < n) halves.columns.push_back(half);
      }
      halves.end_row();
      if (halves.entries() > most_entries) return {};
    }
    blocks = std::move(halves);
  }
  return blocks;
}

}  // namespace odestep::detail
