// A spring with a memory, between two coordinates. It hides its law's type, so that the methods
// compile once for all laws.
#pragma once

#include <memory>
#include <optional>
#include <utility>

#include "../../model/forms.hpp"
#include "../../model/ground.hpp"
#include "spring_law.hpp"

namespace odestep {
namespace detail {

class AnyLaw {
 public:
  virtual ~AnyLaw() = default;
  virtual std::unique_ptr<AnyLaw> clone() const = 0;
  virtual const char* check() const = 0;
  virtual SpringForce trial(double d) const = 0;
  virtual void commit(double d) = 0;
  virtual std::optional<ElasticRange> elastic_range() const = 0;
};

template <class Law>
class ErasedLaw final : public AnyLaw {
 public:
  explicit ErasedLaw(Law law) : law_(std::move(law)) {}

  std::unique_ptr<AnyLaw> clone() const override { return std::make_unique<ErasedLaw>(law_); }
  const char* check() const override { return fault_of(law_); }
  SpringForce trial(double d) const override { return law_.trial(d); }
  void commit(double d) override { law_.commit(d); }

  std::optional<ElasticRange> elastic_range() const override {
    if constexpr (requires { std::declval<Law&>().elastic_range(); }) return law_.elastic_range();
    return std::nullopt;
  }

 private:
  Law law_;
};

/// Owns a law, and copies it.
class LawPointer {
 public:
  explicit LawPointer(std::unique_ptr<AnyLaw> law) : law_(std::move(law)) {}
  LawPointer(const LawPointer& other) : law_(other.law_->clone()) {}
  LawPointer(LawPointer&&) noexcept = default;
  LawPointer& operator=(LawPointer other) noexcept {
    law_ = std::move(other.law_);
    return *this;
  }
  ~LawPointer() = default;

  AnyLaw* operator->() { return law_.get(); }
  const AnyLaw* operator->() const { return law_.get(); }

 private:
  std::unique_ptr<AnyLaw> law_;
};

}  // namespace detail

/// A spring that remembers its path. Its deformation is d = q[to] - q[from], and starts at 0.
/// Either end may be `ground`. A copy has a memory of its own.
class HystereticSpring {
 public:
  /// The law is `ElasticPlastic`, `Bilinear`, `BoucWen` or your own. Yours has the number
  /// `yield_displacement`, `SpringForce trial(d) const` and `commit(d)`, and may have
  /// `ElasticRange elastic_range() const` and `const char* check() const`.
  template <detail::SpringLaw Law>
  HystereticSpring(Index from, Index to, const Law& law)
      : from_(from),
        to_(to),
        yield_displacement_(law.yield_displacement),
        law_(std::make_unique<detail::ErasedLaw<Law>>(law)) {
    fault_ = detail::check_yield_displacement(yield_displacement_);
    if (fault_ == nullptr) fault_ = law_->check();
    if (fault_ != nullptr) return;
    stiffness_ = law_->trial(0).tangent;
    fault_ = detail::check_stiffness(stiffness_);
  }

  /// Why the law is refused, or null.
  const char* check() const { return fault_; }

  /// The coordinate of its first end, or `ground`.
  Index from() const { return from_; }
  /// That of its second end.
  Index to() const { return to_; }
  /// The law's first slope, k.
  double stiffness() const { return stiffness_; }
  /// The law's dy.
  double yield_displacement() const { return yield_displacement_; }

  /// The committed deformation.
  double deformation() const { return deformation_; }
  /// The force there.
  double force() const { return trial(deformation_).force; }
  /// The permanent set, d - force / k.
  double set() const { return deformation_ - force() / stiffness_; }

  /// The deformation at the positions q, with which a state begins.
  double deformation(const auto& q) const {
    return (to_ == ground ? 0 : q[to_]) - (from_ == ground ? 0 : q[from_]);
  }

  /// The force after a move straight from the committed deformation to d.
  SpringForce trial(double d) const {
    return fault_ == nullptr ? law_->trial(d) : SpringForce{std::nan(""), std::nan("")};
  }

  /// Makes that move, as for a start that is not at rest.
  void commit(double d) {
    if (fault_ == nullptr) law_->commit(d);
    deformation_ = d;
  }

  /// Whether the law has an `elastic_range`.
  /// @private
  bool has_elastic_range() const { return law_->elastic_range().has_value(); }

  /// The law's, or else the committed deformation alone.
  ElasticRange elastic_range() const {
    return law_->elastic_range().value_or(ElasticRange{deformation_, deformation_});
  }

 private:
  Index from_;
  Index to_;
  double yield_displacement_;
  double stiffness_ = 0;
  double deformation_ = 0;
  detail::LawPointer law_;
  const char* fault_ = nullptr;
};

}  // namespace odestep
