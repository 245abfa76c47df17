// What `structure` and `spectrum` print and draw.
#pragma once

#include <string>

#include "cli/structure_results.hpp"
#include "plot/figure.hpp"

namespace cli {

// The words that the summary, the JSON and the picture share.
std::string damping_in_words(const StructureInput& input);
std::string method_in_words(const StructureInput& input, const ShakenResult& response);
std::string law_in_words(double hardening, bool is_bouc_wen);
inline constexpr const char* peaks_in_words =
    "largest magnitude relative to the ground, between the samples too";
inline constexpr const char* spectrum_method = "exact for a record that is linear between samples";

namespace text_report {
std::string structure(const StructureInput& input, const StructureResult& result);
std::string spectrum(const SpectrumInput& input, const SpectrumResult& result);
std::string inelastic(const SpectrumInput& input, const InelasticResult& result);
}  // namespace text_report

namespace json_report {
std::string structure(const StructureInput& input, const StructureResult& result);
std::string spectrum(const SpectrumInput& input, const SpectrumResult& result);
std::string inelastic(const SpectrumInput& input, const InelasticResult& result);
std::string failure(const AnalysisFailed& cause);
}  // namespace json_report

plot::Figure structure_figure(const StructureInput& input, const StructureResult& result);
plot::Figure spectrum_figure(const SpectrumInput& input, const SpectrumResult& result);
plot::Figure inelastic_figure(const SpectrumInput& input, const InelasticResult& result);

}  // namespace cli
