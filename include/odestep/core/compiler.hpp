// What the library asks of the compiler.
#pragma once

#if (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__) || defined(__ASSOCIATIVE_MATH__)
#error \
    "odestep cannot detect NaN or keep its rounding under -ffast-math or -Ofast. \
Use -O3 -ffp-contract=fast -fno-math-errno instead."
#endif

// Clang has no macro for reordered arithmetic, but takes this pragma only without it.
#if defined(__clang__) && !defined(__CUDACC__)
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wignored-pragmas"
#pragma float_control(push)
#pragma float_control(except, on)  // odestep cannot keep its rounding under unsafe math flags
#pragma float_control(pop)
#pragma clang diagnostic pop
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
// Only what an explicit step needs is compiled for GPUs. The rest says HOST.
#define ODESTEP_HOST_INLINE ODESTEP_INLINE_LAMBDA inline
#define ODESTEP_INLINE ODESTEP_HOST_DEVICE ODESTEP_HOST_INLINE

#if defined(__GNUC__) && !defined(__CUDACC__)
#define ODESTEP_COLD __attribute__((cold, noinline))
#define ODESTEP_OUTLINE __attribute__((noinline))
#define ODESTEP_FLATTEN __attribute__((flatten))
#define ODESTEP_UNROLL _Pragma("GCC unroll 16")
#define ODESTEP_UNROLL_24 _Pragma("GCC unroll 24")
#else
#define ODESTEP_COLD
#define ODESTEP_OUTLINE
#define ODESTEP_FLATTEN
#define ODESTEP_UNROLL
#define ODESTEP_UNROLL_24
#endif

// A constant that is more than a number. Device code can read only a copy of its own.
#ifdef __CUDA_ARCH__
#define ODESTEP_CONSTANT static constexpr __device__
#else
#define ODESTEP_CONSTANT inline constexpr
#endif

// Around code for GPUs that also serves steppers and equations which stay on the host. With those
// out of the way, nvcc's warnings of calls to host functions are about the user's model.
#ifdef __NVCC__
#define ODESTEP_BEGIN_SHARED _Pragma("nv_diagnostic push") _Pragma("nv_diag_suppress 20011, 20014")
#define ODESTEP_END_SHARED _Pragma("nv_diagnostic pop")
// Before such a constructor, whose calls on its members have no line for the above to apply to.
#define ODESTEP_SHARED_CONSTRUCTOR _Pragma("nv_exec_check_disable")
#else
#define ODESTEP_BEGIN_SHARED
#define ODESTEP_END_SHARED
#define ODESTEP_SHARED_CONSTRUCTOR
#endif

// Define this as 0 to run packs on plain arrays.
#ifndef ODESTEP_VECTOR_EXTENSION
#if defined(__GNUC__) && !defined(__CUDACC__)
#define ODESTEP_VECTOR_EXTENSION 1
#else
#define ODESTEP_VECTOR_EXTENSION 0
#endif
#endif

// Newer clangs have this in place of the square roots of each instruction set.
#if ODESTEP_VECTOR_EXTENSION
#define ODESTEP_ELEMENTWISE_SQRT __has_builtin(__builtin_elementwise_sqrt)
#else
#define ODESTEP_ELEMENTWISE_SQRT 0
#endif
