#include "search/color_gauge.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>
#include <utility>

#include "base/dispatch.hpp"
#include "base/require.hpp"
#include "descriptor/coarse.hpp"
#include "kernels/contents.hpp"
#include "kernels/scan.hpp"

namespace colorhist::detail {
namespace {

static_assert(kMaxGauged == kMaxConditions);

/// A name is a range of shades already, so it reaches less far beyond them than a value does.
constexpr double kNameReach = 0.65;
/// Dull shades pass for a word or a name less readily than CIE94 says: the chroma that they lack
/// counts this many times, and more for a name with under kFaintChroma, which lies near gray.
constexpr double kGraying = 2, kFaintChroma = 20;
/// Lab crowds blue and purple into these hues, in radians, and puts some within 15 units of each
/// other. There a difference in hue counts this many times, except against a tolerance.
constexpr Span kCrowdedHues{-1.6, -0.35};
constexpr float kTurning = 1.5F;
/// The widest that a bin is taken to be. Few are wider, and allowing for them loosens every bound.
constexpr float kMostSpread = 4;
/// Where the weight of a pixel fades to nothing. It is a half at 0.4 of this.
constexpr float kFadingReach = 28;
/// What the least typical shade of a word weighs.
constexpr float kLeastTypical = 0.15F;
/// The same in a subject, whose words allow for how things photograph.
constexpr float kLeastTypicalOfSubject = 0.8F;

Shades find_shades(const ColorShare& given) {
  if (const auto* name = std::get_if<std::string>(&given.color)) {
    const std::optional<Shades> shades = shades_of(*name);
    require(shades.has_value(), ("color '" + *name + "' is not understood").c_str());
    return *shades;
  }
  const auto* word = std::get_if<ColorWord>(&given.color);
  return word != nullptr ? shades_of(*word) : shades_of(std::get<Rgb>(given.color));
}

/// The most that the kernel counts a bin at this squared distance or beyond.
double most_part(double square, const GaugedColor& color) {
  const double reach = color.reach, blur = color.blur, depth = reach * reach - square;
  // Beyond the reach, a wider bin counts for more, until half its squared spread passes the gap.
  const double spread = std::min(blur, std::sqrt(std::max(-2 * depth, 0.0)));
  const double cut =
      depth >= 0 ? 1 : 0.5 + (depth - spread * spread / 2) / (4 * reach * spread + 1e-3);
  const double part = color.fades ? std::pow(std::max(depth, 0.0) / (reach * reach), 4) : cut;
  return part > kLeastPart ? part : 0;
}

/// No bin of the cell has a smaller squared distance. Narrow rings of it have tighter bounds.
double nearest_square(const ColorBox& box, ColorBox cell, const GaugedColor& color) {
  constexpr int kRings = 4;
  const double whole = least_square_distance(box, cell, color.graying, color.turning);
  if (whole == 0 || most_part(whole - kGaugeRounding, color) == 0) {
    return whole;
  }
  const Span chroma = cell.chroma;
  const auto edge = [&](int ring) {
    return chroma.low + (chroma.high - chroma.low) * ring * ring / (kRings * kRings);
  };
  double least = std::numeric_limits<double>::infinity();
  for (int ring = 0; ring < kRings; ++ring) {
    cell.chroma = {edge(ring), edge(ring + 1)};
    least = std::min(least, least_square_distance(box, cell, color.graying, color.turning));
  }
  return least;
}

/// `color` has all but the box, the words and the cells.
GaugedColor prepared(GaugedColor color, const Shades& shades, bool subject) {
  const ColorBox& box = shades.box;
  const auto ends = [](double low, double high) {
    return GaugedColor::Ends{static_cast<float>(low), static_cast<float>(high)};
  };
  color.l = ends(box.l.low, box.l.high);
  color.chroma = ends(box.chroma.low, box.chroma.high);
  color.root = ends(std::sqrt(box.chroma.low), std::sqrt(box.chroma.high));
  color.hue_cos = static_cast<float>(std::cos(box.hue));
  color.hue_sin = static_cast<float>(std::sin(box.hue));
  color.width_cos = static_cast<float>(std::cos(box.half_width));
  color.width_sin = static_cast<float>(std::sin(box.half_width));
  color.is_point = shades.kind == Shades::Kind::value;
  color.words = color.is_point ? 0 : shades.words;
  color.reach *= static_cast<float>(shades.kind == Shades::Kind::name ? kNameReach : 1);
  // The words of a subject allow for dull lighting, and keep grays out better than its bins could.
  color.checks_bins = shades.kind == Shades::Kind::word || (!color.is_point && !subject);
  const double faintness =
      kFaintChroma / std::clamp(box.chroma.low, kFaintChroma / 3, kFaintChroma);
  color.graying = static_cast<float>(color.checks_bins ? kGraying * faintness : 1);
  const double hue = std::remainder(box.hue, 2 * kPi);
  const bool is_crowded = hue > kCrowdedHues.low && hue < kCrowdedHues.high;
  color.turning = is_crowded && (color.fades || !color.is_point) ? kTurning : 1;
  color.least = shades.kind == Shades::Kind::word ? color.least : 0;
  color.blur = color.is_point ? kMostSpread : 0;
  for (int cell = 0; cell < CoarseShares::kCells; ++cell) {
    const double square = nearest_square(box, coarse_cells()[cell], color) - kGaugeRounding;
    color.cells[cell] =
        static_cast<std::uint8_t>(std::ceil(kFullCell * most_part(std::max(square, 0.0), color)));
  }
  return color;
}

int named_share(const WordShares& shares, std::uint32_t words) {
  int sum = 0;
  for (int word = 0; word < kColorWords; ++word) {
    sum += (words >> word & 1U) != 0 ? shares.of[word] : 0;
  }
  return sum;
}

}  // namespace

ColorGauge ColorGauge::counting(const std::vector<ColorShare>& colors, double tolerance,
                                bool subject) {
  require(tolerance >= 1 && tolerance <= 100, "tolerance must be from 1 to 100");
  GaugedColor common{};
  common.reach = static_cast<float>(tolerance);
  common.least = common.amount = 1;
  std::vector<GaugedColor> all(colors.size());
  std::transform(colors.begin(), colors.end(), all.begin(), [&](const ColorShare& given) {
    return prepared(common, find_shades(given), subject);
  });
  return {std::move(all), subject};
}

ColorGauge ColorGauge::weighing(const std::vector<ColorShare>& colors, bool subject) {
  GaugedColor common{};
  common.reach = kFadingReach;
  common.fades = true;
  common.least = subject ? kLeastTypicalOfSubject : kLeastTypical;
  std::vector<GaugedColor> all;
  for (const ColorShare& given : colors) {
    common.amount = static_cast<float>(given.share);
    all.push_back(prepared(common, find_shades(given), subject));
  }
  return {std::move(all), subject};
}

ColorGauge::ColorGauge(std::vector<GaugedColor> colors, bool subject)
    : colors_(std::move(colors)), subject_(subject) {
  require(size() <= kMaxGauged, "colors must hold at most 100 colors");
  std::uint32_t words = 0;
  for (std::size_t color = 0; color < size(); ++color) {
    needs_bins_ |= !is_bound_exact(color) || (words & colors_[color].words) != 0;
    words |= colors_[color].words;
  }
}

void ColorGauge::bound(std::size_t color, const Rows& rows, int* most) const {
  const GaugedColor& gauged = colors_[color];
  const auto& [segment, first, count] = rows;
  if (subject_) {
    const Subject* subjects = checked(segment, segment.subject + first, count);
    if (gauged.words == 0) {
      std::fill_n(most, count, kFullShare);
    } else {
      kernels<ContentKernels>().sum_subject_words(subjects, count, gauged.words, most);
    }
    return;
  }
  // A word has its own share for a bound, a value its cells, and a name the lower of the two.
  const bool by_cells = gauged.least == 0, by_words = gauged.words != 0;
  PerRow<int> named;
  if (by_words) {
    kernels<ContentKernels>().sum_words(checked(segment, segment.words + first, count), count,
                                        gauged.words, by_cells ? named.data() : most);
  }
  if (by_cells) {
    kernels<GaugeKernels>().bound(checked(segment, segment.coarse + first, count), count, gauged,
                                  by_words ? named.data() : nullptr, most);
  }
}

std::size_t ColorGauge::sift(const Rows& rows, const Sieve& sieve, std::uint32_t* left,
                             std::size_t count) const {
  if (!needs_bins_) {
    return count;
  }
  const BinTable* tables = rows.segment.bins + rows.first;
  const Subject* subjects = subject_ ? rows.segment.subject + rows.first : nullptr;
  for (std::size_t n = 0; n < count; ++n) {
    checked(rows.segment, tables + left[n]);  // bound() has checked the subjects.
  }
  for (int first = 0; first < BinTable::kSize && count > 0; first += kSiftedBins) {
    count = kernels<GaugeKernels>().sift(tables, subjects, first, colors_.data(), size(), sieve,
                                         left, count);
  }
  return count;
}

void ColorGauge::fetch(const Segment& segment, std::size_t row) const {
  if (needs_bins_) {
    kernels<ScanKernels>().fetch(segment.bins + row, sizeof(BinTable));
  }
}

void ColorGauge::read(const Segment& segment, std::size_t row, Reading& reading) const {
  const Subject* subject = subject_ ? checked(segment, segment.subject + row) : nullptr;
  const WordShares* words = subject_ ? &subject->words : checked(segment, segment.words + row);
  if (needs_bins_) {
    kernels<GaugeKernels>().measure(
        {checked(segment, segment.bins + row), subject_ ? subject->bins : nullptr, words},
        colors_.data(), size(), reading.alone.data(), reading.own.data());
    return;
  }
  for (std::size_t color = 0; color < size(); ++color) {
    reading.own[color] = reading.alone[color] = named_share(*words, colors_[color].words);
  }
}

}  // namespace colorhist::detail
