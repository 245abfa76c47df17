// What the library asks of the compiler.
#pragma once

#if (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__) || defined(__ASSOCIATIVE_MATH__)
#error \
    "odestep cannot detect NaN or keep its rounding under -ffast-math or -Ofast. \
Use -O3 -ffp-contract=fast -fno-math-errno instead."
#endif

#ifdef __CUDACC__
#define ODESTEP_HOST_DEVICE __host__ __device__
#else
#define ODESTEP_HOST_DEVICE
#endif

// A step is built of many tiny functions, and is fast only once they have all dissolved.
#if defined(__GNUC__) && defined(__OPTIMIZE__)
#define ODESTEP_INLINE_LAMBDA __attribute__((always_inline))
#else
#define ODESTEP_INLINE_LAMBDA
#endif
#define ODESTEP_INLINE ODESTEP_HOST_DEVICE ODESTEP_INLINE_LAMBDA inline

#if defined(__GNUC__) && !defined(__CUDACC__)
#define ODESTEP_COLD __attribute__((cold, noinline))
#define ODESTEP_OUTLINE __attribute__((noinline))
#define ODESTEP_UNROLL _Pragma("GCC unroll 16")
#else
#define ODESTEP_COLD
#define ODESTEP_OUTLINE ODESTEP_HOST_DEVICE
#define ODESTEP_UNROLL
#endif

// Define this as 0 to run packs on plain arrays.
#ifndef ODESTEP_VECTOR_EXTENSION
#if defined(__GNUC__) && !defined(__CUDACC__)
#define ODESTEP_VECTOR_EXTENSION 1
#else
#define ODESTEP_VECTOR_EXTENSION 0
#endif
#endif
