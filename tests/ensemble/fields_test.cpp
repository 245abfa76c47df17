// What must not go to a GPU or to another process as bytes is found wherever it lies in a value.
#include <array>
#include <complex>
#include <odestep/ensemble/fields.hpp>
#include <optional>
#include <span>
#include <string_view>
#include <tuple>
#include <utility>
#include <variant>
#include <vector>

namespace {

template <class T>
struct IsAddress
    : std::bool_constant<std::is_pointer_v<T> || odestep::detail::refers_elsewhere<T>> {};

template <class Field>
struct OnlyField {
  Field field;
};

template <class Field>
struct LastField {
  double before[40];
  Field field;
};

template <class Field>
struct FirstField {
  Field field;
  unsigned bits : 3;
};

template <class Field>
constexpr int places_found() {
  using odestep::detail::contains;
  return int{contains<IsAddress, OnlyField<Field>>()} +
         int{contains<IsAddress, LastField<Field>>()} +
         int{contains<IsAddress, OnlyField<FirstField<Field>>>()};
}

template <class... Fields>
constexpr bool always_found = ((places_found<Fields>() == 3) && ...);

template <class... Fields>
constexpr bool never_found = ((places_found<Fields>() == 0) && ...);

struct Named {
  int number;
  const char* name;
};

struct FromNamed : Named {
  int more;
};

static_assert(always_found<int*, Named, FromNamed, Named[2]>);
static_assert(always_found<std::optional<Named>, std::array<Named, 3>, std::pair<int, Named>>);
static_assert(always_found<std::tuple<Named>, std::variant<int, Named>>);
static_assert(always_found<std::vector<int>, std::span<int>, std::string_view>);
static_assert(always_found<Eigen::VectorXd, Eigen::Map<const Eigen::Vector2d>>);

static_assert(never_found<double, std::complex<double>, Eigen::Matrix2d, std::monostate>);
static_assert(never_found<std::optional<int>, std::tuple<int>, std::variant<int, char>>);

}  // namespace
