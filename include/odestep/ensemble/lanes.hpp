// Vectors of packs, with one member in each lane.
#pragma once

#include <cstddef>
#include <optional>

#include "../model/forms.hpp"

namespace odestep::detail {

/// Two registers per pack: while one waits for a result, the other has work to do.
/// A compiled model's registers are the widest, whatever the program was built for.
template <class T, class Model>
using EnsemblePack = Pack<T, HasKernels<Model, T> ? 16 : 2 * native_lanes<T>>;

template <class Lanes, class Vector>
using InLanes = Vec<Lanes, size_of<Vector>>;

template <class Lanes, class Vector>
auto in_all_lanes(const Vector& x) {
  auto packed = unset_vector<InLanes<Lanes, Vector>>(x.size());
  for (Index i = 0; i < x.size(); ++i) packed.data()[i] = Lanes(x.data()[i]);
  return packed;
}

ODESTEP_HOST_INLINE void write_lane(auto& packed, int lane, const auto& x) {
  for (Index i = 0; i < x.size(); ++i) packed.data()[i].set(lane, x.data()[i]);
}

ODESTEP_HOST_INLINE void read_lane(const auto& packed, int lane, auto& x) {
  for (Index i = 0; i < x.size(); ++i) x[i] = packed[i][lane];
}

/// The next member of a worker, which waits here while it does not fit the lanes' sizes.
template <class Ensemble, class Source>
class Queue {
 public:
  using Item = typename Ensemble::Item;

  Queue(const Ensemble& ensemble, Source& worker) : ensemble_(ensemble), worker_(worker) {}

  /// Null if there is none for now.
  const Item* front() {
    if (!index_ && (index_ = worker_.next())) item_ = ensemble_.member(*index_);
    return index_ ? &item_ : nullptr;
  }

  const Item* front_like(const Item& other) {
    const bool fits = front() != nullptr && item_.start.size() == other.start.size() &&
                      item_.parameters.size() == other.parameters.size();
    return fits ? &item_ : nullptr;
  }

  /// Returns the front's index. The item stays valid until the next is asked for.
  std::size_t pop() { return *std::exchange(index_, std::nullopt); }

 private:
  const Ensemble& ensemble_;
  Source& worker_;
  std::optional<std::size_t> index_;
  Item item_{};
};

}  // namespace odestep::detail
