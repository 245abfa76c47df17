#pragma once

#include <cmath>

namespace bench {

// The formulas take their sines and cosines from a type like this one; see also
// peers/our_sines.hpp.
struct StandardSines {
  template <class T>
  static T cos(T x) {
    return std::cos(x);
  }

  // For std::array and Eigen's vectors. The compiler joins each pair into one call of sincos.
  template <class Vector>
  static void sincos(const Vector& x, Vector& s, Vector& c) {
    for (decltype(x.size()) i = 0; i < x.size(); ++i) {
      const auto angle = x[i];
      s[i] = std::sin(angle);
      c[i] = std::cos(angle);
    }
  }
};

}  // namespace bench
