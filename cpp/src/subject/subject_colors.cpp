#include <algorithm>
#include <map>
#include <utility>

#include "colorhist/subject.hpp"
#include "colorhist/vocabulary.hpp"
#include "colorhist/words.hpp"
#include "subject/naming.hpp"

namespace colorhist {
namespace {

using namespace detail;

using Shares = std::map<std::string_view, double>;

constexpr double kLeastShare = 0.005;
constexpr double kLeastSeed = 2e-5;  // Less than an even split among all words and 4096 colors.
constexpr double kDark = 40, kDarkLift = 7;  // Photos show dark things lighter, in units of L.
constexpr double kShadeRadius = 20, kFillRadius = 5;  // In CIE94 units.

std::vector<Lab> colors_of(const SubjectSamples& subject) {
  std::vector<Lab> colors(subject.colors.size());
  for (std::size_t i = 0; i < colors.size(); ++i) {
    colors[i] = subject.colors[i];
  }
  return colors;
}

Shares basic_shares(const SubjectSamples& subject, const std::vector<WordChances>& chances) {
  const WordChances words = word_shares(subject, chances);
  Shares shares;
  for (int word = 0; word < kColorWords; ++word) {
    shares[name_of(static_cast<ColorWord>(word))] = words[word];
  }
  return shares;
}

// A word's share of the colors near `middle`, and their mean.
std::pair<double, Lab> gather(const std::vector<Lab>& colors, const std::vector<double>& weights,
                              const Lab& middle, double radius) {
  double share = 0;
  Lab sum;
  for (std::size_t i = 0; i < colors.size(); ++i) {
    const double weight = delta_e(colors[i], middle) <= radius ? weights[i] : 0;
    share += weight;
    sum = {sum.l + weight * colors[i].l, sum.a + weight * colors[i].a,
           sum.b + weight * colors[i].b};
  }
  return {share, share > 0 ? Lab{sum.l / share, sum.a / share, sum.b / share} : middle};
}

// Each word's share goes to its few distinct shades, so that folds do not scatter it over names.
Shares fine_shares(const SubjectSamples& subject, const std::vector<WordChances>& chances) {
  const double radius = subject.drawn ? kFillRadius : kShadeRadius;
  const std::vector<Lab> colors = colors_of(subject);
  Shares shares;
  for (int word = 0; word < kColorWords; ++word) {
    std::vector<double> weights(colors.size());
    for (std::size_t i = 0; i < colors.size(); ++i) {
      weights[i] = subject.weights[i] * chances[i][word];
    }
    for (auto most = std::max_element(weights.begin(), weights.end()); *most > kLeastSeed;
         most = std::max_element(weights.begin(), weights.end())) {
      const Lab middle = gather(colors, weights, colors[most - weights.begin()], radius).second;
      auto [share, shade] = gather(colors, weights, middle, radius);
      shade.l -= !subject.drawn && shade.l < kDark ? std::min(kDarkLift, shade.l) : 0;
      shares[fine_names({shade}, {static_cast<ColorWord>(word)})[0]] += share;
      *most = 0;
      for (std::size_t i = 0; i < colors.size(); ++i) {
        weights[i] = delta_e(colors[i], middle) <= radius ? 0 : weights[i];
      }
    }
  }
  return shares;
}

}  // namespace

SubjectColors subject_colors(const ImageView& image, const SubjectOptions& options,
                             const Execution& execution) {
  const SubjectSamples subject =
      sample_subject(shrink_to_working_size(PixelReader(image, options.mask), execution));
  const std::vector<WordChances> chances = name_colors(subject);
  SubjectColors result{{}, subject.backdrop};
  double total = 0;
  for (const auto& [name, share] : options.names == Names::fine ? fine_shares(subject, chances)
                                                                : basic_shares(subject, chances)) {
    if (share >= kLeastShare) {
      result.colors.push_back({name, share});
      total += share;
    }
  }
  for (NamedShare& color : result.colors) {
    color.share /= total;
  }
  std::sort(result.colors.begin(), result.colors.end(),
            [](const NamedShare& p, const NamedShare& q) {
              return std::pair(-p.share, p.name) < std::pair(-q.share, q.name);
            });
  return result;
}

Histogram subject_histogram(const ImageView& image, const Execution& execution) {
  const SubjectSamples subject =
      sample_subject(shrink_to_working_size(PixelReader(image), execution));
  return {colors_of(subject), std::vector<double>(subject.weights.begin(), subject.weights.end())};
}

}  // namespace colorhist
