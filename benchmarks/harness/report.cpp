#include "harness/report.hpp"

#include <fmt/core.h>

#include <optional>

#include "build_facts.hpp"

namespace bench {
namespace {

bool meets(const Figure& figure, const std::optional<double>& bound) {
  if (!bound) return false;
  return figure.better == Better::higher ? figure.ratio >= *bound : figure.ratio <= *bound;
}

std::string bound_text(const Figure& figure, const std::optional<double>& bound) {
  if (!bound || build::plain != figure.is_for_plain_build) return "";
  return fmt::format("{}{:g}", figure.better == Better::lower ? "<= " : "", *bound);
}

const char* verdict(const Figure& figure) {
  if (!figure.must || build::plain != figure.is_for_plain_build) return "";
  if (meets(figure, figure.goal)) return "goal met";
  return meets(figure, figure.must) ? "met" : "NOT MET";
}

}  // namespace

void print_report(const Report& report) {
  fmt::print("{:<7} {:<66} {:>7} {:>6} {:>6}\n", "row", "the peer's time over ours, unless said",
             "ratio", "must", "goal");
  for (const auto& [row, figures] : report) {
    for (const Figure& figure : figures) {
      fmt::print("{:<7} {:<66} {:>7.2f} {:>6} {:>6}  {}\n", row, figure.what, figure.ratio,
                 bound_text(figure, figure.must), bound_text(figure, figure.goal), verdict(figure));
    }
  }
}

}  // namespace bench
