// Loops over the components of a vector: unrolled where it is short, in SIMD packs where it is
// long. Eigen's expressions could do the same, at several times the compile time.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <utility>

#include "../core/vector.hpp"
#include "pack.hpp"

namespace odestep::detail {

/// Vectors up to this size live in scalar registers. Packing them would tie together components
/// that could overlap in time, such as a stage's positions and the last stage's accelerations.
inline constexpr int longest_scalar_vector = 12;

constexpr bool is_short(int size) { return size != Dynamic && size <= longest_scalar_vector; }

/// Calls body(i) for i in [begin, end), part of a vector whose compile-time size is `Size`.
template <int Size, class Body>
ODESTEP_INLINE void for_each_index(Index begin, Index end, const Body& body) {
  if constexpr (is_short(Size)) {
    ODESTEP_UNROLL for (Index i = begin; i < end; ++i) body(i);
  } else {
    for (Index i = begin; i < end; ++i) body(i);
  }
}

/// Returns x, but hides where it came from, so that the compiler cannot pack it with its
/// neighbours.
template <class T>
ODESTEP_INLINE T kept_apart(T x) {
#if ODESTEP_VECTOR_EXTENSION && defined(__SSE2__) && defined(__OPTIMIZE__)
  if constexpr (Packable<T>) __asm__("" : "+x"(x));
#endif
  return x;
}

/// Returns the pointer, but hides where it points. Numbers just stored there are then spread over a
/// register by loads, which cost less than the shuffles that the compiler would choose.
template <class T>
ODESTEP_HOST_INLINE const T* from_memory(const T* pointer) {
#if ODESTEP_VECTOR_EXTENSION && defined(__SSE2__) && defined(__OPTIMIZE__)
  __asm__("" : "+r"(pointer));
#endif
  return pointer;
}

/// A place in equally long vectors: at(x) reads from x there, and at.set(x, value) writes.
struct Component {
  Index i;

  ODESTEP_INLINE const auto& operator()(const auto& x) const { return x.data()[i]; }
  ODESTEP_INLINE void set(auto& x, const auto& value) const { x.data()[i] = value; }
  /// As at(x), with `value` in place of x[k].
  template <class Value>
  ODESTEP_INLINE Value replaced(const auto& x, Index k, const Value& value) const {
    return i == k ? value : x.data()[i];
  }
  ODESTEP_INLINE Component operator+(Index offset) const { return {i + offset}; }
};

/// The same for a pack of neighbouring components.
template <class Packed>
struct Chunk {
  Index i;

  ODESTEP_INLINE Packed operator()(const auto& x) const { return Packed::load(x.data() + i); }
  ODESTEP_INLINE void set(auto& x, const Packed& value) const { value.store(x.data() + i); }
  ODESTEP_INLINE Packed replaced(const auto& x, Index k, const auto& value) const {
    const auto places = Packed::generate([&](int lane) ODESTEP_INLINE_LAMBDA { return i + lane; });
    return select(places == Packed(k), Packed(value), (*this)(x));
  }
  ODESTEP_INLINE Chunk operator+(Index offset) const { return {i + offset}; }
};

// The compiler optimises a body anew in each function that it is inlined into. So these loops call
// it directly, and only for the kinds of place that the size has.

/// Calls body(at) with places that together cover a Vector of `count` components, in packs however
/// short it is. That suits data which was written a while ago.
template <class Vector, class Body>
ODESTEP_INLINE void for_each_chunk([[maybe_unused]] Index count, const Body& body) {
  using T = ScalarOf<Vector>;
  constexpr int lanes = native_lanes<T>;
  constexpr int size = size_of<Vector>;
  if constexpr (is_short(size)) {
    constexpr int packed = lanes > 1 ? size - size % lanes : 0;
    constexpr int half = lanes > 2 && size - packed >= lanes / 2 ? lanes / 2 : 0;
    if constexpr (packed > 0) {
      ODESTEP_UNROLL for (Index i = 0; i < packed; i += lanes) body(Chunk<Pack<T>>{i});
    }
    if constexpr (half > 0) body(Chunk<Pack<T, half>>{packed});
    if constexpr (packed + half < size) {
      ODESTEP_UNROLL for (Index i = packed + half; i < size; ++i) body(Component{i});
    }
  } else {
    Index packed = 0;
    if constexpr (lanes > 1) {
      packed = count - count % lanes;
      const Index packs = count / lanes;
      for (Index i = 0; i < packs; ++i) body(Chunk<Pack<T>>{i * lanes});
    }
    for (Index i = packed; i < count; ++i) body(Component{i});
  }
}

/// The same, but a short vector goes component by component.
template <class Vector, class Body>
ODESTEP_INLINE void for_each_place(Index count, const Body& body) {
  if constexpr (is_short(size_of<Vector>)) {
    ODESTEP_UNROLL for (Index i = 0; i < count; ++i) body(Component{i});
  } else {
    for_each_chunk<Vector>(count, body);
  }
}

/// The same, but only a vector of under four components goes one by one.
template <class Vector, class Body>
ODESTEP_INLINE void for_each_wide(Index count, const Body& body) {
  if constexpr (size_of<Vector> != Dynamic && size_of<Vector> < 4) {
    ODESTEP_UNROLL for (Index i = 0; i < count; ++i) body(Component{i});
  } else {
    for_each_chunk<Vector>(count, body);
  }
}

template <class Vector>
ODESTEP_INLINE void copy(const Vector& from, Vector& to) {
  for_each_place<Vector>(from.size(), [&](auto at) ODESTEP_INLINE_LAMBDA { at.set(to, at(from)); });
}

/// As Eigen's `fill`, which takes far longer to compile.
template <class Vector>
ODESTEP_INLINE void set_all(Vector& x, const ScalarOf<Vector>& value) {
  for_each_index<size_of<Vector>>(0, x.size(),
                                  [&](Index i) ODESTEP_INLINE_LAMBDA { x.data()[i] = value; });
}

template <class Vector>
ODESTEP_INLINE void set_nan(Vector& x) {
  set_all(x, not_a_number<ScalarOf<Vector>>());
}

template <class Vector>
ODESTEP_INLINE void exchange(Vector& a, Vector& b) {
  if constexpr (size_of<Vector> == Dynamic) {
    a.swap(b);
  } else {
    for_each_place<Vector>(a.size(), [&](auto at) ODESTEP_INLINE_LAMBDA {
      // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): the original is overwritten
      const auto held = at(a);
      at.set(a, at(b));
      at.set(b, held);
    });
  }
}

/// The sum or the maximum of terms that come from components or from chunks.
template <class T, bool IsSum>
class Reduction {
  static constexpr int lanes = native_lanes<T>;
  // Unlike +0, adding -0 changes nothing, so the compiler may drop whichever part goes unused.
  static constexpr ConstantOf<T> identity = IsSum && Packable<T> ? -0.0F : 0.0F;

 public:
  ODESTEP_INLINE void add(const T& term) { combine(single_, term); }

  template <int Lanes, std::same_as<T> Number>
  ODESTEP_INLINE void add(const Pack<Number, Lanes>& terms) {
    if constexpr (Lanes == lanes && lanes > 1) {
      combine(packed_, terms);
    } else {
      ODESTEP_UNROLL for (int lane = 0; lane < Lanes; ++lane) add(terms[lane]);
    }
  }

  ODESTEP_INLINE T value() const {
    if constexpr (lanes > 1) {
      T result = packed_[0];
      ODESTEP_UNROLL for (int lane = 1; lane < lanes; ++lane) combine(result, packed_[lane]);
      combine(result, single_);
      return result;
    }
    return single_;
  }

 private:
  template <class Value>
  static ODESTEP_INLINE void combine(Value& result, const Value& term) {
    if constexpr (IsSum) result += term;
    if constexpr (!IsSum) result = max(result, term);
  }

  T single_{FloatOf<T>(identity)};
  MemberIf<(lanes > 1), PackOf<T, lanes>> packed_{FloatOf<T>(identity)};
};

template <class T>
using Total = Reduction<T, true>;
/// Of terms that are not negative.
template <class T>
using Largest = Reduction<T, false>;

template <class Vector>
ODESTEP_INLINE MaskOf<ScalarOf<Vector>> all_finite(const Vector& x) {
  // 0 * x is 0 for a finite x and NaN for any other, and the sum cannot overflow.
  constexpr ConstantOf<ScalarOf<Vector>> zero = 0;
  Total<ScalarOf<Vector>> total;
  for_each_place<Vector>(x.size(), [&](auto at) ODESTEP_INLINE_LAMBDA { total.add(zero * at(x)); });
  return is_finite(total.value());
}

/// Room for a value that is dead once it has been used. A long vector's is allocated up front. A
/// short one's is made on the spot, since a member would have to be stored to memory each time.
template <class Vector>
class Scratch {
  static constexpr bool kept = !is_short(size_of<Vector>);

 public:
  ODESTEP_HOST_DEVICE explicit Scratch(Index size) {
    if constexpr (kept) room_ = unset_vector<Vector>(size);
  }

  /// Bind this to `auto&&`.
  ODESTEP_INLINE decltype(auto) get() {
    if constexpr (kept) {
      return (room_);
    } else {
      return unset_vector<Vector>(size_of<Vector>);
    }
  }

 private:
  MemberIf<kept, Vector> room_;
};

/// Gives a vector that may never be needed its size, on first use.
template <class Vector>
ODESTEP_INLINE void make_room(Vector& x, Index size) {
  if constexpr (size_of<Vector> == Dynamic) {
    if (x.size() != size) x = unset_vector<Vector>(size);
  }
}

template <class Vector, std::size_t Count>
ODESTEP_OUTLINE ODESTEP_HOST_DEVICE std::array<Vector, Count> unset_vectors(Index size) {
  std::array<Vector, Count> vectors;
  for (auto& x : vectors) x = unset_vector<Vector>(size);
  return vectors;
}

/// Vectors that many runs never use. Those of dynamic size are not written, and so take no memory.
template <class Vector, std::size_t Count>
ODESTEP_INLINE std::array<Vector, Count> spare_vectors(Index size) {
  if constexpr (size_of<Vector> == Dynamic) {
    std::array<Vector, Count> vectors;
    for (auto& x : vectors) x.resize(size);
    return vectors;
  } else {
    return unset_vectors<Vector, Count>(size);
  }
}

}  // namespace odestep::detail
