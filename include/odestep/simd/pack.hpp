// Pack: several numbers that behave as one, so that a model written for any scalar advances several
// trajectories at once. (1, 2) * (3, 4) + 1 is (4, 9). A comparison gives a Mask, one truth value
// per lane, so where a scalar model would say `if`, a generic one says `select`.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "register.hpp"
#include "sincos_kernel.hpp"

namespace odestep {

template <detail::Packable T, int Lanes>
class Pack;
template <detail::Packable T, int Lanes>
class Mask;

namespace detail {

template <class T, int Lanes>
struct PackOrScalar : std::type_identity<T> {};
template <Packable T, int Lanes>
requires(Lanes > 1) struct PackOrScalar<T, Lanes> : std::type_identity<Pack<T, Lanes>> {
};

/// T itself for one lane, or if it fits no register.
template <class T, int Lanes>
using PackOf = typename PackOrScalar<T, Lanes>::type;

/// As `any` and `all`, for the library's own use, where no lane's result depends on the answer.
ODESTEP_INLINE bool any_lane(bool condition) { return condition; }
ODESTEP_INLINE bool all_lanes(bool condition) { return condition; }
template <class T, int Lanes>
ODESTEP_INLINE bool any_lane(const Mask<T, Lanes>& condition) {
  return condition.has_true_lane();
}
template <class T, int Lanes>
ODESTEP_INLINE bool all_lanes(const Mask<T, Lanes>& condition) {
  return !any_lane(!condition);
}

/// A recording takes the way that serves every value.
template <Records Truth>
bool any_lane(const Truth& condition) {
  return !condition.truth.is(0);
}
template <Records Truth>
bool all_lanes(const Truth& condition) {
  return condition.truth.is(1);
}

inline thread_local bool lanes_were_merged = false;

/// Whether the call uses `any` or `all` on a pack, by which its lanes could steer each other.
/// Nothing else lets lanes choose a branch, so one call at any state shows it for all.
ODESTEP_HOST_INLINE bool merges_lanes(const auto& call) {
  lanes_were_merged = false;
  call();
  return lanes_were_merged;
}

}  // namespace detail

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are operators and names

/// The result of comparing two packs.
template <detail::Packable T, int Lanes>
class Mask {
  static constexpr int width = std::min(Lanes, native_lanes<T>);
  static constexpr int count = Lanes / width;
  using R = detail::Register<T, width>;
  friend class Pack<T, Lanes>;
  friend ODESTEP_HOST_DEVICE bool detail::any_lane<>(const Mask&);

 public:
  Mask() = default;
  /// The same in every lane.
  ODESTEP_INLINE Mask(std::same_as<bool> auto value) {
    for (auto& bits : bits_) bits = value ? ~typename R::Bits{} : typename R::Bits{};
  }

  /// One lane, counted from 0.
  ODESTEP_INLINE bool operator[](int lane) const {
    return R::lane(bits_[lane / width], lane % width) != 0;
  }

#define ODESTEP_MASK_OPERATOR(signature, value)                             \
  friend ODESTEP_INLINE Mask signature {                                    \
    Mask result;                                                            \
    ODESTEP_UNROLL for (int r = 0; r < count; ++r) result.bits_[r] = value; \
    return result;                                                          \
  }
  ODESTEP_MASK_OPERATOR(operator!(const Mask& a), ~a.bits_[r])
  ODESTEP_MASK_OPERATOR(operator&&(const Mask& a, const Mask& b), a.bits_[r] & b.bits_[r])
  ODESTEP_MASK_OPERATOR(operator||(const Mask& a, const Mask& b), a.bits_[r] | b.bits_[r])
#undef ODESTEP_MASK_OPERATOR

  friend ODESTEP_INLINE bool any(const Mask& a) {
#ifndef __CUDA_ARCH__
    detail::lanes_were_merged = true;
#endif
    return a.has_true_lane();
  }
  friend ODESTEP_INLINE bool all(const Mask& a) { return !any(!a); }

  friend ODESTEP_INLINE Pack<T, Lanes> select(const Mask& condition, const Pack<T, Lanes>& a,
                                              const Pack<T, Lanes>& b) {
    return condition.blend(a, b);
  }

 private:
  ODESTEP_INLINE bool has_true_lane() const {
    auto merged = bits_[0];
    ODESTEP_UNROLL for (int r = 1; r < count; ++r) merged |= bits_[r];
    return R::any(merged);
  }

  ODESTEP_INLINE Pack<T, Lanes> blend(const Pack<T, Lanes>& a, const Pack<T, Lanes>& b) const {
    return Pack<T, Lanes>::by_register([&](int r) ODESTEP_INLINE_LAMBDA {
      return R::blend(bits_[r], a.values_[r], b.values_[r]);
    });
  }

  typename R::Bits bits_[count];
};

/// `Lanes` numbers of type T, in as many registers as they need.
template <detail::Packable T, int Lanes = native_lanes<T>>
class Pack {
  static constexpr int width = std::min(Lanes, native_lanes<T>);
  static constexpr int count = Lanes / width;
  static_assert(width * count == Lanes && (width & (width - 1)) == 0,
                "odestep: a pack's lanes are a power of two or a multiple of native_lanes");
  using R = detail::Register<T, width>;
  using Truth = Mask<T, Lanes>;
  friend Truth;

 public:
  using value_type = T;
  /// @private
  using OwnNumberTag = void;
  static constexpr int lanes = Lanes;

  Pack() = default;
  ~Pack() = default;

  // Left to itself, g++ copies a pack in 16-byte pieces, and the next full load then stalls.
  /// Copies whole registers.
  ODESTEP_INLINE Pack(const Pack& other) { *this = other; }
  /// Copies whole registers.
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): copying a value onto itself is harmless
  ODESTEP_INLINE Pack& operator=(const Pack& other) {
    ODESTEP_UNROLL for (int r = 0; r < count; ++r) values_[r] = other.values_[r];
    return *this;
  }

  /// The same number in every lane.
  ODESTEP_INLINE Pack(detail::Arithmetic auto value) {
    const auto filled = R::generate([&](int) ODESTEP_INLINE_LAMBDA { return value; });
    ODESTEP_UNROLL for (int r = 0; r < count; ++r) values_[r] = filled;
  }

  /// The pack whose lane i is value(i).
  template <class Value>
  static ODESTEP_INLINE Pack generate(const Value& value) {
    return by_register([&](int r) ODESTEP_INLINE_LAMBDA {
      return R::generate([&](int i) ODESTEP_INLINE_LAMBDA { return value(r * width + i); });
    });
  }

  /// Reads `Lanes` consecutive numbers, which need no alignment.
  static ODESTEP_INLINE Pack load(const T* from) {
    return by_register([&](int r) ODESTEP_INLINE_LAMBDA {
      typename R::Values values;
      std::memcpy(&values, from + std::ptrdiff_t{r} * width, sizeof values);
      return values;
    });
  }

  /// Writes `Lanes` consecutive numbers, which need no alignment.
  ODESTEP_INLINE void store(T* to) const {
    ODESTEP_UNROLL for (int r = 0; r < count; ++r) {
      std::memcpy(to + std::ptrdiff_t{r} * width, &values_[r], sizeof values_[r]);
    }
  }

  /// One lane, counted from 0.
  ODESTEP_INLINE T operator[](int lane) const {
    return R::lane(values_[lane / width], lane % width);
  }

  /// Changes one lane, and keeps the others.
  ODESTEP_INLINE void set(int lane, T value) {
    if constexpr (width == 1) {
      values_[lane] = value;
    } else {
      values_[lane / width][lane % width] = value;
    }
  }

#define ODESTEP_PACK_ARITHMETIC(op)                                                                \
  friend ODESTEP_INLINE Pack operator op(const Pack& a, const Pack& b) {                           \
    return by_register([&](int r) ODESTEP_INLINE_LAMBDA { return a.values_[r] op b.values_[r]; }); \
  }                                                                                                \
  /** Lane by lane. */                                                                             \
  ODESTEP_INLINE Pack& operator op##=(const Pack& b) { return *this = *this op b; }
  ODESTEP_FOR_ARITHMETIC(ODESTEP_PACK_ARITHMETIC)
#undef ODESTEP_PACK_ARITHMETIC

  /// A copy.
  ODESTEP_INLINE Pack operator+() const { return *this; }
  /// Negates every lane.
  ODESTEP_INLINE Pack operator-() const {
    return by_register([&](int r) ODESTEP_INLINE_LAMBDA { return -values_[r]; });
  }

#define ODESTEP_PACK_COMPARISON(op)                                                            \
  friend ODESTEP_INLINE Truth operator op(const Pack& a, const Pack& b) {                      \
    return compare([&](int r) ODESTEP_INLINE_LAMBDA { return a.values_[r] op b.values_[r]; }); \
  }
  ODESTEP_FOR_COMPARISONS(ODESTEP_PACK_COMPARISON)
#undef ODESTEP_PACK_COMPARISON

#define ODESTEP_PACK_IN_REGISTERS(name)                                                     \
  friend ODESTEP_INLINE Pack name(const Pack& x) {                                          \
    return by_register([&](int r) ODESTEP_INLINE_LAMBDA { return R::name(x.values_[r]); }); \
  }
  ODESTEP_PACK_IN_REGISTERS(abs)
  ODESTEP_PACK_IN_REGISTERS(sqrt)
  ODESTEP_PACK_IN_REGISTERS(rough_log2)
  ODESTEP_PACK_IN_REGISTERS(rough_exp2)
#undef ODESTEP_PACK_IN_REGISTERS

  friend ODESTEP_INLINE Pack min(const Pack& a, const Pack& b) {
    return by_register([&](int r) ODESTEP_INLINE_LAMBDA {
      return b.values_[r] < a.values_[r] ? b.values_[r] : a.values_[r];
    });
  }
  friend ODESTEP_INLINE Pack max(const Pack& a, const Pack& b) {
    return by_register([&](int r) ODESTEP_INLINE_LAMBDA {
      return a.values_[r] < b.values_[r] ? b.values_[r] : a.values_[r];
    });
  }
  friend ODESTEP_INLINE Truth isfinite(const Pack& x) {
    return abs(x) <= std::numeric_limits<T>::max();
  }

  friend ODESTEP_INLINE math::SinCos<Pack> sincos(const Pack& x) {
    if constexpr (std::is_same_v<T, double>) {
      math::SinCos<Pack> result;
      ODESTEP_UNROLL for (int r = 0; r < count; ++r) {
        detail::SinCosKernel<width>::evaluate(x.values_[r], result.sin.values_[r],
                                              result.cos.values_[r]);
      }
      if (detail::any_lane(abs(x) > detail::sincos_reduction_limit)) [[unlikely]] {
        result.sin = redo_large(x, result.sin, [](T angle) { return std::sin(angle); });
        result.cos = redo_large(x, result.cos, [](T angle) { return std::cos(angle); });
      }
      return result;
    } else {
      const auto wide = sincos(Pack<double, Lanes>::generate([&](int i) { return x[i]; }));
      return {generate([&](int i) { return wide.sin[i]; }),
              generate([&](int i) { return wide.cos[i]; })};
    }
  }
  friend ODESTEP_INLINE Pack sin(const Pack& x) { return sincos(x).sin; }
  friend ODESTEP_INLINE Pack cos(const Pack& x) { return sincos(x).cos; }

  // The rest call the standard function once per lane.
#define ODESTEP_PACK_UNARY(name)                             \
  friend Pack name(const Pack& x) {                          \
    return generate([&](int i) { return std::name(x[i]); }); \
  }
#define ODESTEP_PACK_BINARY(name)                                  \
  friend Pack name(const Pack& a, const Pack& b) {                 \
    return generate([&](int i) { return std::name(a[i], b[i]); }); \
  }
  ODESTEP_FOR_ELEMENTARY_FUNCTIONS(ODESTEP_PACK_UNARY)
  ODESTEP_PACK_UNARY(cbrt)
  ODESTEP_PACK_BINARY(atan2)
  ODESTEP_PACK_BINARY(copysign)
  ODESTEP_PACK_BINARY(hypot)
  ODESTEP_PACK_BINARY(pow)
#undef ODESTEP_PACK_UNARY
#undef ODESTEP_PACK_BINARY

 private:
  static ODESTEP_INLINE Pack by_register(const auto& value) {
    Pack result;
    ODESTEP_UNROLL for (int r = 0; r < count; ++r) result.values_[r] = value(r);
    return result;
  }

  static ODESTEP_INLINE Pack redo_large(const Pack& x, const Pack& fast, auto exact) {
    return by_register([&](int r) ODESTEP_INLINE_LAMBDA {
      return detail::SinCosKernel<width>::redo_large(x.values_[r], fast.values_[r], exact);
    });
  }

  static ODESTEP_INLINE Truth compare(const auto& comparison) {
    Truth result;
    ODESTEP_UNROLL for (int r = 0; r < count; ++r) result.bits_[r] = R::mask(comparison(r));
    return result;
  }

  typename R::Values values_[count];
};

// NOLINTEND(bugprone-macro-parentheses)

}  // namespace odestep
