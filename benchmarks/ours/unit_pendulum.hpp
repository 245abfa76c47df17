#pragma once

#include <odestep/odestep.hpp>

#include "problems/pendulum.hpp"

namespace bench {

template <int N>
odestep::Pendulum<N> unit_pendulum(Eigen::Index links = N) {
  const odestep::Vec<double, N> ones = odestep::Vec<double, N>::Ones(links);
  return odestep::Pendulum<N>(ones, ones, gravity);
}

}  // namespace bench
