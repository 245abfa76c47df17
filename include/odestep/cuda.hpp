// ensemble.hpp, and ensembles on a CUDA GPU. It needs nvcc, with --expt-relaxed-constexpr.
#pragma once

#if !defined(__CUDACC__) || !defined(__CUDACC_RELAXED_CONSTEXPR__)
#error "odestep/cuda.hpp needs nvcc -std=c++20 --expt-relaxed-constexpr"
#endif

#include "core/hide_macros.inc"

#include "ensemble.hpp"
#include "ensemble/cuda_batches.hpp"

#include "core/restore_macros.inc"
