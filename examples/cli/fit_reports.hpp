// What `fit` prints and draws.
#pragma once

#include <string>

#include "cli/family_runs.hpp"
#include "plot/figure.hpp"

namespace cli {

std::string fit_text(const Family& family, const DataTable& table, const FitResult& fit);
std::string fit_json(const Family& family, const DataTable& table, const FitResult& fit);
plot::Figure fit_figure(const Family& family, const DataTable& table, const FitResult& fit);

}  // namespace cli
