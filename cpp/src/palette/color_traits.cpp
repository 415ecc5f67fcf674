#include "palette/color_traits.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>
#include <unordered_map>

#include "base/dispatch.hpp"
#include "base/require.hpp"
#include "extract/cells.hpp"
#include "histogram/correlation.hpp"
#include "histogram/ranking.hpp"
#include "kernels/edges.hpp"
#include "kernels/pixels.hpp"

namespace colorhist::detail {
namespace {

constexpr int kBits = 5;
constexpr std::uint32_t kColorsInCell = 512;

// A drawing has at least this much of its area in its kMostColors largest cells, even as a tiny
// JPEG.
constexpr double kPlainShare = 0.4;
// With more colors, exact ones can be the 17 steps of 4×4 antialiasing.
constexpr std::size_t kPixelArtColors = 16;
// The lead in the vote that makes a cell exact: a share of its pixels, and more than chance gives.
constexpr double kExactShare = 0.2;
constexpr double kExactPixels = 3;
// The sample has at most kMostSampled pixels, and fewer the more cells there are, since a small
// fill matters less among many colors. But it never skips more than kRowStep rows.
constexpr std::size_t kMostSampled = 1 << 16, kSampledTimesCells = 1 << 23;
constexpr std::ptrdiff_t kLeastRows = 8, kRowStep = 64;
// With fewer cells than twice the colors asked for and this many more, exact colors are counted.
constexpr std::size_t kSpareCells = 16;
// In CIE94 units: more than a float's rounding, and less than most steps of 8-bit color.
constexpr double kSameColor = 0.01;

Rgb color_of(Pixel pixel) {
  const auto byte = [pixel](int k) { return static_cast<std::uint8_t>(pixel >> 8 * k); };
  return {byte(0), byte(1), byte(2)};
}

Pixel pixel_of(Rgb color) { return color.r | color.g << 8 | color.b << 16; }

// Finds each pixel's place in a list of cells. A hidden pixel may get any place.
class CellPlaces {
 public:
  explicit CellPlaces(const Cells& cells) : table_(std::size_t{1} << 3 * kBits) {
    for (std::size_t i = 0; i < cells.numbers.size(); ++i) {
      table_[cells.numbers[i]] = static_cast<std::uint16_t>(i);
    }
  }

  template <class Run>
  void each(const Pixel* pixels, std::size_t count, Run run) const {
    Label numbers[kSpanBuffer];
    kernels<PixelKernels>().cell_numbers(pixels, count, kBits, numbers);
    for (std::size_t i = 0; i < count; ++i) {
      run(i, table_[numbers[i]]);
    }
  }

 private:
  std::vector<std::uint16_t> table_;
};

// A span of pixels, measured against their neighbors. Borders repeat.
struct EdgeSpan {
  // Hidden pixels become `hidden`.
  void read(const PixelReader& reader, std::ptrdiff_t y, std::ptrdiff_t x, std::size_t count,
            Pixel hidden) {
    const std::ptrdiff_t first = std::max<std::ptrdiff_t>(x - 1, 0);
    const std::ptrdiff_t size =
        std::min(x + static_cast<std::ptrdiff_t>(count) + 1, reader.width()) - first;
    for (const std::ptrdiff_t k : {0, 2, 1}) {
      Pixel* row = rows[k] + 1 + (first - x);
      const std::ptrdiff_t from = std::clamp<std::ptrdiff_t>(y + k - 1, 0, reader.height() - 1);
      shown = reader.read(from, first, size, row, coverage);
      if (shown != nullptr) {
        std::transform(row, row + size, shown, row,
                       [hidden](Pixel pixel, Coverage part) { return part == 0 ? hidden : pixel; });
        shown += x - first;
      }
      rows[k][0] = row[0];
      row[size] = row[size - 1];
    }
    const Pixel* const starts[] = {rows[0] + 1, rows[1] + 1, rows[2] + 1};
    kernels<EdgeKernels>().measure(starts, count, contrasts, rims);
  }

  const Pixel* pixels() const { return rows[1] + 1; }

  const Coverage* shown = nullptr;  // Null if all are.
  Pixel rows[3][kSpanBuffer + 2] = {};
  Coverage coverage[kSpanBuffer + 2] = {};
  std::int32_t contrasts[kSpanBuffer] = {}, rims[kSpanBuffer] = {};
};

// The majority vote of Boyer and Moore: `lead` is at most the count of `color`.
struct Votes {
  Pixel color = 0;
  std::int32_t lead = 0, count = 0, rims = 0;
  double calm = 0;

  bool unanimous() const { return lead == count; }
  bool exact() const { return lead >= kExactPixels + kExactShare * count; }
  Traits traits() const {
    return count == 0 ? Traits{} : Traits{exact(), calm / count, 1.0 * rims / count};
  }
};

// Each cell's votes, from a sample of the rows.
std::vector<Votes> sample(const PixelReader& reader, std::optional<Rgb> backdrop,
                          const Cells& cells, const Execution& execution) {
  static const std::array<double, 256> calms = [] {
    std::array<double, 256> table{};
    std::iota(table.begin(), table.end(), 0.0);
    std::transform(table.begin(), table.end(), table.begin(), calm_at);
    return table;
  }();
  const auto pixels = static_cast<std::ptrdiff_t>(
      std::min(kMostSampled, kSampledTimesCells / cells.numbers.size()));
  const std::ptrdiff_t rows = std::min(
      reader.height(), std::max(pixels / reader.width(), kLeastRows + reader.height() / kRowStep));
  // A dropped backdrop is painted back in, since its edges have left blends. With an alpha of 1, it
  // adds to their contrast and still makes a rim.
  const Pixel hidden = backdrop ? pixel_of(*backdrop) | 1U << 24 : 0;
  const CellPlaces places(cells);
  std::vector<Votes> votes(cells.numbers.size());
  EdgeSpan span;
  const auto vote = [&](std::size_t i, std::size_t place) {
    if (span.shown == nullptr || span.shown[i] != 0) {
      const Pixel color = span.pixels()[i] & 0xffffff;
      Votes& cell = votes[place];
      cell.color ^= (cell.color ^ color) * static_cast<Pixel>(cell.lead == 0);
      cell.lead += 2 * static_cast<std::int32_t>(cell.color == color) - 1;
      cell.count += 1;
      cell.rims += span.rims[i];
      cell.calm += calms[span.contrasts[i]];
    }
  };
  for (std::ptrdiff_t row = 0; row < rows; ++row) {
    const std::ptrdiff_t top = (2 * row + 1) * reader.height() / (2 * rows);
    each_span({0, top, reader.width(), top + 1}, execution,
              [&](std::ptrdiff_t y, std::ptrdiff_t x, std::size_t count) {
                span.read(reader, y, x, count, hidden);
                places.each(span.pixels(), count, vote);
              });
  }
  return votes;
}

// What is hidden, such as a dropped backdrop, is a plain area too.
bool has_plain_areas(const std::vector<double>& weights, double area) {
  std::array<double, kMostColors> largest{};
  std::partial_sort_copy(weights.begin(), weights.end(), largest.begin(), largest.end(),
                         std::greater<>());
  const double hidden = area - std::accumulate(weights.begin(), weights.end(), 0.0);
  return std::accumulate(largest.begin(), largest.end(), hidden) >= kPlainShare * area;
}

struct ExactColors {
  void add(Rgb color, double weight, const Traits& its) {
    lab.push_back(to_lab(color));
    weights.push_back(weight);
    traits.push_back(its);
  }

  ColorTraits sorted(Kind kind, std::optional<Rgb> backdrop) const {
    const std::vector<std::uint32_t> order = spatial_order(lab);
    return {kind,
            {ColorSet(lab, order), pick(weights.data(), order)},
            pick(traits.data(), order),
            backdrop};
  }

  std::vector<Lab> lab;
  std::vector<double> weights;
  std::vector<Traits> traits;
};

ExactColors count_exactly(const PixelReader& reader, const Cells& cells,
                          const std::vector<Votes>& votes, const Execution& execution) {
  const CellPlaces places(cells);
  std::vector<std::int64_t> sums(cells.numbers.size() * kColorsInCell);
  Pixel pixels[kSpanBuffer] = {};
  Coverage buffer[kSpanBuffer];
  each_span(reader.whole(), execution, [&](std::ptrdiff_t y, std::ptrdiff_t x, std::size_t count) {
    const Coverage* coverage = reader.read(y, x, count, pixels, buffer);
    const auto add = [&](std::size_t i, std::size_t place, std::size_t times) {
      const Pixel p = pixels[i];
      sums[place * kColorsInCell + ((p & 7) << 6 | (p >> 5 & 070) | (p >> 16 & 7))] +=
          static_cast<std::int64_t>(times) * (coverage != nullptr ? coverage[i] : kFullCoverage);
    };
    const bool solid = coverage == nullptr && std::equal(pixels + 1, pixels + count, pixels);
    places.each(pixels, solid ? 1 : count,
                [&](std::size_t i, std::size_t place) { add(i, place, solid ? count : 1); });
  });
  ExactColors colors;
  for (std::uint32_t i = 0; i < sums.size(); ++i) {
    if (sums[i] > 0) {
      const std::uint32_t place = i / kColorsInCell, cell = cells.numbers[place];
      const auto channel = [&](int k) {
        return static_cast<std::uint8_t>((cell >> kBits * k) << 3 | (i >> 3 * k & 7));
      };
      const Rgb color{channel(2), channel(1), channel(0)};
      Traits traits = votes[place].traits();
      traits.exact &= pixel_of(color) == votes[place].color;
      colors.add(color, static_cast<double>(sums[i]) / kFullCoverage, traits);
    }
  }
  return colors;
}

}  // namespace

ColorTraits measure_traits(const PixelReader& reader, std::optional<Rgb> backdrop,
                           std::size_t colors, const Execution& execution) {
  Cells cells = sum_cells(reader, kBits, execution);
  const std::size_t count = cells.numbers.size();
  Kind kind = Kind::photo;
  std::vector<Votes> votes;
  if (has_plain_areas(cells.weights, static_cast<double>(reader.width() * reader.height()))) {
    votes = sample(reader, backdrop, cells, execution);
    const bool exact = std::all_of(votes.begin(), votes.end(), std::mem_fn(&Votes::unanimous));
    kind = exact && count <= kPixelArtColors ? Kind::pixel_art : Kind::drawing;
  }
  if (count <= 2 * colors + kSpareCells) {
    votes.resize(count);
    return count_exactly(reader, cells, votes, execution).sorted(kind, backdrop);
  }
  std::vector<Traits> traits(votes.size());
  for (std::size_t i = 0; i < votes.size(); ++i) {
    traits[i] = votes[i].traits();
    if (traits[i].exact) {
      cells.colors.set(i, to_lab(color_of(votes[i].color)));
    }
  }
  if (kind != Kind::photo) {
    cells.colors.prepare(count);
  }
  return {kind, {std::move(cells.colors), std::move(cells.weights)}, std::move(traits), backdrop};
}

ColorTraits measure_traits(const Histogram& histogram) {
  require(histogram.total() > 0, kNoWeight);
  ExactColors colors;
  std::unordered_map<Pixel, std::size_t> places;
  bool exact = true;
  for (std::size_t i = 0; i < histogram.size(); ++i) {
    if (histogram.weights()[i] > 0) {
      const Rgb color = to_rgb(histogram.colors()[i]);
      const auto [entry, added] = places.try_emplace(pixel_of(color), places.size());
      if (added) {
        colors.add(color, 0, {true, 1, 0});
      }
      exact = exact && delta_e(colors.lab[entry->second], histogram.colors()[i]) < kSameColor;
      colors.weights[entry->second] += histogram.weights()[i];
    }
  }
  // Bins between the 8-bit colors are averages, and too many bins are the palettes of photos.
  const bool drawn = exact && places.size() <= kMostColors;
  return colors.sorted(drawn ? Kind::pixel_art : Kind::photo, std::nullopt);
}

}  // namespace colorhist::detail
