// Boost 1.74's uBLAS calls std::allocator's construct and destroy, which C++20 removed. Its
// default storage is here redirected to the same class with an allocator that still has them.
// Include this before the rest of uBLAS.
#pragma once

// Without NDEBUG, uBLAS would check each factorisation by multiplying it out, which would flatter
// us.
#ifndef NDEBUG
#define BOOST_UBLAS_NDEBUG
#endif

#include <boost/numeric/ublas/storage.hpp>
#include <cstddef>
#include <memory>

namespace bench {

template <class T>
struct Cxx17Allocator : std::allocator<T> {
  using size_type = std::size_t;
  using difference_type = std::ptrdiff_t;

  static void construct(T* place, const T& value) { std::construct_at(place, value); }
  static void destroy(T* place) { std::destroy_at(place); }
};

}  // namespace bench

template <class T>
class boost::numeric::ublas::unbounded_array<T, std::allocator<T>>
    : public unbounded_array<T, bench::Cxx17Allocator<T>> {
 public:
  using unbounded_array<T, bench::Cxx17Allocator<T>>::unbounded_array;
};
