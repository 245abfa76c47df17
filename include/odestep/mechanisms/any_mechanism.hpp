// A mechanism as its solvers see it, without its type. Its state is q, then v, then anything else.
//
// A row is a quantity whose rate is J . v + b(t, q): a constraint, a gap or a slip. That rate
// changes by J . a + bias, and a force along the row is the generalised force J times a number.
#pragma once

#include <span>
#include <vector>

#include "../autodiff/differentiate.hpp"
#include "../core/status.hpp"

namespace odestep {

/// The laws of a contact.
template <class Scalar = double>
struct ContactLaw {
  Scalar restitution = 0;             ///< From 0 to 1.
  Scalar friction = 0;                ///< Coulomb's coefficient, while it slides.
  Scalar static_friction = friction;  ///< The same while it sticks.
};

namespace detail {

template <class T, class P>
ContactLaw<T> law_as(const ContactLaw<P>& law) {
  return {T(as<T>(law.restitution)), T(as<T>(law.friction)), T(as<T>(law.static_friction))};
}

template <class P>
const char* fault_of_law(const ContactLaw<P>& law) {
  if (!all(law.restitution >= 0 && law.restitution <= 1))
    return "a contact's restitution must be from 0 to 1";
  if (!all(law.friction >= 0 && isfinite(law.static_friction)))
    return "a contact's friction must be finite, and not negative";
  if (!all(law.static_friction >= law.friction))
    return "a contact's static friction must be at least its friction";
  return nullptr;
}

template <class T>
struct Row {
  bool on_positions = false;  ///< Otherwise it has only a rate, and no value.
  T value = T(0);
  T rate = T(0);
  T bias = T(0);
};

template <class T>
class RowList {
 public:
  void clear(Index velocities) {
    width_ = velocities;
    rows_.clear();
    gradients_.clear();
  }

  /// Returns its J, as zeros to fill in before the next is added.
  T* add(const Row<T>& row = {}) {
    rows_.push_back(row);
    gradients_.resize(gradients_.size() + width_, T(0));
    return &gradients_[gradients_.size() - width_];
  }

  Index size() const { return std::ssize(rows_); }
  Row<T>& operator[](Index k) { return rows_[k]; }
  const Row<T>& operator[](Index k) const { return rows_[k]; }
  const T* gradient(Index k) const { return gradients_.data() + k * width_; }

 private:
  Index width_ = 0;
  std::vector<Row<T>> rows_;
  std::vector<T> gradients_;
};

template <class T>
struct MechanismRows {
  RowList<T> constraints;
  /// Three for each contact that was asked for: its gap, and its slip. Those that it lacks are
  /// zero. One without a gap has a normal force of 1.
  RowList<T> contacts;
  std::vector<ContactLaw<T>> laws;

  void clear(Index velocities) {
    constraints.clear(velocities);
    contacts.clear(velocities);
    laws.clear();
  }
};

struct MechanismSizes {
  Index positions;
  Index velocities;
  Index state;
};

template <class T>
class AnyMechanism {
 public:
  MechanismSizes sizes;
  int contacts;
  /// A tree has no M to give, but finds accelerations itself. Its q may be longer than its v.
  bool is_tree;
  bool is_from_lagrangian;

  /// Appends its constraints, and these contacts, which are in rising order.
  virtual Failure rows(const T& t, const T* y, std::span<const int> wanted,
                       MechanismRows<T>& out) = 0;
  /// Of all contacts. Where there is none it is zero.
  virtual void gaps(const T& t, const T* y, T* out) = 0;
  /// M and F of the free system, or a tree's accelerations in place of F.
  virtual Failure dynamics(const T& t, const T* y, Mat<T>& mass, T* force) = 0;
  /// Replaces x by a tree's M^-1 x, where `dynamics` was last called.
  virtual void respond(T* x) = 0;
  /// Moves q as these velocities would in a unit of time, to first order.
  virtual void displace(T* y, const T* change) = 0;

 protected:
  AnyMechanism(MechanismSizes counts, int contact_count, bool tree, bool lagrangian)
      : sizes(counts), contacts(contact_count), is_tree(tree), is_from_lagrangian(lagrangian) {}
  ~AnyMechanism() = default;
};

/// Where a mechanism is evaluated. N is the size of q and of v, unless it is Dynamic.
template <class T, int N>
struct MechanismPoint {
  const T& t;
  const T* y;
  MechanismSizes sizes;

  Vec<T, N> q() const { return part(0, sizes.positions); }
  Vec<T, N> v() const { return part(sizes.positions, sizes.velocities); }

 private:
  Vec<T, N> part(Index first, Index size) const {
    return generate<T, N>(size, [&](Index i) { return y[first + i]; });
  }
};

/// `Parts` have the same functions as templates, with a point and with their work space.
template <class Parts, class T, int N>
class ErasedMechanism final : public AnyMechanism<T> {
  using Point = MechanismPoint<T, N>;

 public:
  ErasedMechanism(const Parts& parts, Index size)
      : AnyMechanism<T>(parts.sizes(size), parts.contact_count(), parts.is_tree(),
                        parts.is_from_lagrangian()),
        parts_(parts),
        work_(parts.template workspace<T>()) {}

  Failure rows(const T& t, const T* y, std::span<const int> wanted,
               MechanismRows<T>& out) override {
    return parts_.rows(Point{t, y, this->sizes}, wanted, out, work_);
  }
  void gaps(const T& t, const T* y, T* out) override {
    parts_.gaps(Point{t, y, this->sizes}, out, work_);
  }
  Failure dynamics(const T& t, const T* y, Mat<T>& mass, T* force) override {
    return parts_.dynamics(Point{t, y, this->sizes}, mass, force, work_);
  }
  void respond(T* x) override { parts_.respond(x, work_); }
  void displace(T* y, const T* change) override {
    if (this->is_tree) return parts_.displace(y, change);
    for (Index i = 0; i < this->sizes.positions; ++i) y[i] += change[i];
  }

 private:
  const Parts& parts_;
  decltype(std::declval<const Parts&>().template workspace<T>()) work_;
};

}  // namespace detail
}  // namespace odestep
