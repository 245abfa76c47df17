// One SIMD register, on the compiler's vector extension. A register of width 1 is a plain number.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <utility>

#include "../core/scalar.hpp"

#if defined(__AVX512F__) && ODESTEP_VECTOR_EXTENSION
#include <immintrin.h>  // the compilers' own names for these instructions differ
#endif

namespace odestep {
namespace detail {

#if !ODESTEP_VECTOR_EXTENSION
inline constexpr int register_bytes = 0;
#elif defined(__AVX512F__)
inline constexpr int register_bytes = 64;
#elif defined(__AVX__)
inline constexpr int register_bytes = 32;
#elif defined(__SSE2__) || defined(__aarch64__) || defined(__wasm_simd128__) || defined(__VSX__)
inline constexpr int register_bytes = 16;
#else
inline constexpr int register_bytes = 0;
#endif

template <class T>
concept Packable = std::is_same_v<T, float> || std::is_same_v<T, double>;

}  // namespace detail

/// How many T fit one SIMD register of the instruction set being compiled for.
template <class T>
inline constexpr int native_lanes = (detail::Packable<T> && detail::register_bytes > 0)
                                        ? detail::register_bytes / static_cast<int>(sizeof(T))
                                        : 1;

namespace detail {

template <class T, int Width>
struct VectorOf {
#if ODESTEP_VECTOR_EXTENSION
  // NOLINTNEXTLINE(modernize-use-using): g++ drops the attribute from a dependent alias
  typedef T Type __attribute__((vector_size(Width * sizeof(T))));
#endif
};
template <class T>
struct VectorOf<T, 1> {
  using Type = T;
};

template <Packable T, int Width>
struct Register {
  using Word = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;
  using Values = typename VectorOf<T, Width>::Type;
  using Bits = typename VectorOf<Word, Width>::Type;

  static constexpr Word sign_bit = Word{1} << (8 * sizeof(T) - 1);

  /// The register whose lane i is value(i).
  static ODESTEP_INLINE Values generate(const auto& value) {
    return generate(value, std::make_integer_sequence<int, Width>{});
  }

  static ODESTEP_INLINE auto lane(const auto& lanes, [[maybe_unused]] int i) {
    if constexpr (Width == 1) {
      return lanes;
    } else {
      return lanes[i];
    }
  }

  /// All ones in the lanes where a comparison held.
  static ODESTEP_INLINE Bits mask(auto held) {
    if constexpr (Width == 1) {
      return held ? ~Word{0} : Word{0};
    } else {
      return bit_cast<Bits>(held);
    }
  }

  static ODESTEP_INLINE Values blend(Bits mask, Values a, Values b) {
    return bit_cast<Values>((bit_cast<Bits>(a) & mask) | (bit_cast<Bits>(b) & ~mask));
  }

  /// As blend, but reads only each lane's highest bit.
  static ODESTEP_INLINE Values blend_by_sign(Bits signs, Values a, Values b) {
#if defined(__AVX__) && ODESTEP_VECTOR_EXTENSION
    if constexpr (sizeof(T) == 8 && Width == 4)
      return __builtin_ia32_blendvpd256(b, a, bit_cast<Values>(signs));
    if constexpr (sizeof(T) == 8 && Width == 2)
      return __builtin_ia32_blendvpd(b, a, bit_cast<Values>(signs));
#endif
    return blend(0 - (signs >> (8 * sizeof(T) - 1)), a, b);
  }

  static ODESTEP_INLINE Values abs(Values x) {
    return bit_cast<Values>(bit_cast<Bits>(x) & ~sign_bit);
  }

  // A number's bits, read as an integer, are nearly its logarithm (see step_size.hpp). Few
  // processors convert wide integers in registers, so they pass through the digits of 2^digits.
  static constexpr int digits = std::numeric_limits<T>::digits - 1;
  static constexpr int dropped = 8 * sizeof(T) - digits;
  static constexpr auto carrier = static_cast<T>(Word{1} << digits);
  static constexpr auto octave = static_cast<T>(Word{1} << (digits - dropped));
  static constexpr T carried_one = carrier + (std::numeric_limits<T>::max_exponent - 1) * octave;

  static ODESTEP_INLINE Values rough_log2(Values x) {
    const Bits carried = ((bit_cast<Bits>(x) & ~sign_bit) >> dropped) | bit_cast<Word>(T{carrier});
    return (bit_cast<Values>(carried) - carried_one) * (1 / octave);
  }
  static ODESTEP_INLINE Values rough_exp2(Values x) {
    return bit_cast<Values>(bit_cast<Bits>(Values(x * octave + carried_one)) << dropped);
  }

  // The vector extension has neither a test of all lanes nor a square root.

  static ODESTEP_INLINE bool any(Bits mask) {
#if defined(__AVX512F__) && ODESTEP_VECTOR_EXTENSION
    if constexpr (sizeof(Bits) == 64) {
      return _mm512_test_epi32_mask(bit_cast<__m512i>(mask), bit_cast<__m512i>(mask)) != 0;
    }
#endif
#if defined(__AVX__) && ODESTEP_VECTOR_EXTENSION
    if constexpr (sizeof(Bits) == 32) {
      return __builtin_ia32_movmskps256(bit_cast<typename VectorOf<float, 8>::Type>(mask)) != 0;
    }
#endif
#if defined(__SSE2__) && ODESTEP_VECTOR_EXTENSION
    if constexpr (sizeof(Bits) == 16) {
      return __builtin_ia32_movmskps(bit_cast<typename VectorOf<float, 4>::Type>(mask)) != 0;
    }
#endif
    Word merged = 0;
    for (int i = 0; i < Width; ++i) merged |= lane(mask, i);
    return merged != 0;
  }

  static ODESTEP_INLINE Values sqrt(Values x) {
#if ODESTEP_ELEMENTWISE_SQRT
    return __builtin_elementwise_sqrt(x);
#else
#if defined(__AVX512F__) && ODESTEP_VECTOR_EXTENSION
    // With a mask of all lanes, since g++ 12.2 warns of the plain forms.
    if constexpr (sizeof(T) == 8 && Width == 8) return _mm512_maskz_sqrt_pd(0xff, x);
    if constexpr (sizeof(T) == 4 && Width == 16) return _mm512_maskz_sqrt_ps(0xffff, x);
#endif
#if defined(__AVX__) && ODESTEP_VECTOR_EXTENSION
    if constexpr (sizeof(T) == 8 && Width == 4) return __builtin_ia32_sqrtpd256(x);
    if constexpr (sizeof(T) == 4 && Width == 8) return __builtin_ia32_sqrtps256(x);
#endif
#if defined(__SSE2__) && ODESTEP_VECTOR_EXTENSION
    if constexpr (sizeof(T) == 8 && Width == 2) return __builtin_ia32_sqrtpd(x);
    if constexpr (sizeof(T) == 4 && Width == 4) return __builtin_ia32_sqrtps(x);
#endif
    return generate([&](int i) ODESTEP_INLINE_LAMBDA { return std::sqrt(lane(x, i)); });
#endif
  }

 private:
  template <class Value, int... I>
  static ODESTEP_INLINE Values generate(const Value& value, std::integer_sequence<int, I...>) {
    return Values{static_cast<T>(value(I))...};
  }
};

}  // namespace detail
}  // namespace odestep
