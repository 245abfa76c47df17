// Beats: the slow waxing and waning of a swing that holds two close frequencies.
//
// Their period is 2 pi / |omega_1 - omega_0|, from the strongest tone and its strongest neighbour.
// Large swings add further tones at the same spacing, which leave that period as it is. Tones at
// any other spacing mean that the amplitude does not repeat.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstddef>
#include <span>
#include <vector>

#include "signal.hpp"
#include "tones.hpp"

namespace odestep {
namespace detail {

class BeatSearch {
 public:
  explicit BeatSearch(const Signal& signal) : signal_(signal), fit_(signal.samples()) {}

  Period result() {
    std::vector<double> spectrum = fit_.residual_spectrum();
    const double carrier = cycles_at(peak(spectrum, 0, spectrum.size()));
    if (carrier < min_swings * min_beats - 1) return too_short;
    fit_.tones.push_back({.omega = two_pi * carrier});
    // Between two tones that are very close, one alone may not settle.
    if (!fit_.refine() && !std::isfinite(fit_.offset)) return irregular;

    // Tones further apart than this make a beat of under three swings: a harmonic, or a chord.
    constexpr double widest = (2 * min_swings + 1) / (2 * min_swings - 1);
    spectrum = fit_.residual_spectrum();
    first_ = static_cast<std::size_t>(ToneFit::padding * carrier / widest);
    end_ = std::min(static_cast<std::size_t>(ToneFit::padding * carrier * widest) + 2,
                    spectrum.size());
    const std::size_t neighbour = peak(spectrum, first_, end_);
    if (spectrum[neighbour] < min_ratio * strength(fit_.tones[0]) || neighbour == first_ ||
        neighbour + 1 == end_) {
      return {PeriodStatus::no_beats, "the span shows no second frequency close to the main one"};
    }
    if (std::abs(cycles_at(neighbour) - carrier) < min_beats - 1) return too_short;
    fit_.tones.push_back({.omega = two_pi * cycles_at(neighbour)});
    return fit_.refine() ? verify() : irregular;
  }

 private:
  static constexpr double min_beats = 4;     // in the span
  static constexpr double min_swings = 3;    // in a beat
  static constexpr double min_ratio = 0.01;  // of the second tone, over the first
  static constexpr Period too_short{
      PeriodStatus::too_short,
      "the span holds fewer than four beats, or the frequency drifts or wanders"};
  static constexpr Period irregular{
      PeriodStatus::irregular,
      "the amplitude does not repeat: the motion is chaotic or has a third frequency"};

  static double cycles_at(std::size_t k) { return static_cast<double>(k) / ToneFit::padding; }
  static double beats_of(const ToneFit& fit) {
    return std::abs(fit.tones[1].cycles() - fit.tones[0].cycles());
  }

  static std::size_t peak(const std::vector<double>& spectrum, std::size_t first, std::size_t end) {
    const double* values = spectrum.data();
    return static_cast<std::size_t>(std::max_element(values + first, values + end) - values);
  }

  /// The tone's height in the spectrum.
  double strength(const Tone& tone) const {
    double mean = 0;
    fit_.for_each_sample([&](double s, double w, double) { mean += w * tone.amplitude(s); });
    return mean;
  }

  Period verify() const {
    const double count = beats_of(fit_);
    if (count < min_beats) return too_short;
    if (stray_tones() > 0.25 * std::min(strength(fit_.tones[0]), strength(fit_.tones[1])))
      return irregular;
    if (!changes_amplitude())
      return {PeriodStatus::no_beats, "the frequency wavers, but the amplitude is steady"};

    const std::span<const double> all = signal_.samples();
    const double period = signal_.duration() / count;
    double spread = 0;
    for (const auto& part : {all.first(all.size() / 2 + 1), all.last(all.size() / 2 + 1)}) {
      ToneFit half(part);
      for (const Tone& tone : fit_.tones) half.tones.push_back({tone.omega / 2, tone.decay / 2});
      const double own = half.refine() ? signal_.duration() / 2 / beats_of(half) : 0;
      spread = std::max(spread, std::abs(own - period));
    }
    if (spread <= 0.02 * period) return {.period = period, .spread = spread};
    return {PeriodStatus::unsteady,
            "the halves of the span disagree by over 2%: the beats change or die out, or large "
            "swings need a longer span"};
  }

  /// The amplitude of the neighbours that are left, each counted by how far one beat turns it
  /// against the two tones. The window blurs even those that keep in step, by its own correlation
  /// over one beat, which is allowed for.
  double stray_tones() const {
    const std::vector<double> spectrum = fit_.residual_spectrum();
    const double beat = 1 / beats_of(fit_);
    const double correlation =
        (1 - beat) * (2 + std::cos(two_pi * beat)) / 3 + std::sin(two_pi * beat) / two_pi;
    double power = 0;
    for (std::size_t k = first_; k < end_; ++k) {
      const double turns = (cycles_at(k) - fit_.tones[0].cycles()) * beat;
      power += spectrum[k] * spectrum[k] * (1 - std::cos(two_pi * turns) / correlation) / 2;
    }
    constexpr double window_width = 1.5 * ToneFit::padding;  // over which a tone's power spreads
    return std::sqrt(std::max(power, 0.0) / window_width);
  }

  /// Whether the signal's square varies at the beats' frequency, by a fair share of what the two
  /// tones alone would give. Other tones can cancel that, as in a vibrato.
  bool changes_amplitude() const {
    const Tone& main = fit_.tones[0];
    const Tone& second = fit_.tones[1];
    std::complex<double> found = 0;
    double expected = 0;
    fit_.for_each_sample([&](double s, double weight, double x) {
      const double excess = std::pow(x - fit_.offset, 2) - std::pow(main(s), 2);
      found += 2 * weight * excess * std::polar(1.0, (second.omega - main.omega) * s);
      expected += weight * main.amplitude(s) * second.amplitude(s);
    });
    return std::abs(found) > expected / 4;
  }

  const Signal& signal_;
  ToneFit fit_;
  std::size_t first_ = 0;  ///< The part of the spectrum that is close to the main tone.
  std::size_t end_ = 0;
};

}  // namespace detail

/// The time from one maximum of the signal's amplitude to the next. The span must hold four beats
/// of three swings or more. The signal is a component's index, or a function (t, y).
template <class T, class Which>
Period beats(const Solution<T>& solution, Span span, const Which& signal) {
  const detail::Signal sampled(solution, span, signal);
  return sampled.analyse([&] { return detail::BeatSearch(sampled).result(); });
}

}  // namespace odestep
