#include "palette/color_traits.hpp"

#include <algorithm>
#include <unordered_map>

#include "base/require.hpp"
#include "extract/cells.hpp"
#include "histogram/correlation.hpp"
#include "histogram/ranking.hpp"
#include "kernels/pixels.hpp"
#include "palette/contrast_span.hpp"

namespace colorhist::detail {
namespace {

constexpr int kBits = 5;
constexpr std::uint32_t kColorsInCell = 512;
constexpr std::size_t kPixelArtColors = 64;

// Finds each pixel's place in a list of cells.
class CellNumbers {
 public:
  explicit CellNumbers(const Cells& cells) : table_(std::size_t{1} << 3 * kBits) {
    for (std::size_t i = 0; i < cells.numbers.size(); ++i) {
      table_[cells.numbers[i]] = static_cast<std::uint16_t>(i);
    }
  }

  // Calls run(i, place) for each pixel. A hidden pixel may get any place.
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

// The majority vote of Boyer and Moore: `lead` is at most the count of `color`.
struct Votes {
  Pixel color = 0;
  std::int32_t lead = 0;
  std::int64_t count = 0, contrast = 0, rim = 0;
  std::int64_t blocks = 0;  // Pixels with their own color to the right and below.
};

// From a sample of the rows. Weights come from the cells, which count every pixel.
std::vector<Traits> cell_traits(const PixelReader& reader, const Cells& cells,
                                const CellNumbers& numbers, const Execution& execution) {
  // An image with few cells is a drawing, where small flat areas matter and time is to spare.
  const auto pixels =
      static_cast<std::ptrdiff_t>(std::min<std::size_t>(1 << 16, (1 << 23) / cells.numbers.size()));
  const std::ptrdiff_t rows =
      std::min(reader.height(), std::max(pixels / reader.width(), 8 + reader.height() / 64));
  std::vector<Votes> votes(cells.numbers.size());
  const bool few = votes.size() <= kPixelArtColors;
  ContrastSpan span;
  for (std::ptrdiff_t row = 0; row < rows; ++row) {
    const std::ptrdiff_t top = (2 * row + 1) * reader.height() / (2 * rows);
    each_span({0, top, reader.width(), top + 1}, execution,
              [&](std::ptrdiff_t y, std::ptrdiff_t x, std::size_t count) {
                span.read(reader, y, x, count);
                numbers.each(span.pixels(), count, [&](std::size_t i, std::size_t place) {
                  if (span.pixels()[i] != 0) {
                    const Pixel color = span.pixels()[i] & 0xffffff;
                    Votes& cell = votes[place];
                    cell.color ^= (cell.color ^ color) * static_cast<Pixel>(cell.lead == 0);
                    cell.lead += 2 * static_cast<std::int32_t>(cell.color == color) - 1;
                    cell.count += 1;
                    cell.contrast += span.contrasts()[i];
                  }
                });
                // Apart from the votes, so that photos do not pay for it.
                if (few || span.covered()) {
                  numbers.each(span.pixels(), count, [&](std::size_t i, std::size_t place) {
                    if (const Pixel pixel = span.pixels()[i]; pixel != 0) {
                      votes[place].rim += span.on_rim(i);
                      votes[place].blocks +=
                          few && span.pixels()[i + 1] == pixel && span.below()[i] == pixel;
                    }
                  });
                }
              });
  }
  const bool pure = std::all_of(votes.begin(), votes.end(),
                                [](const Votes& cell) { return cell.lead == cell.count; });
  std::vector<Traits> traits(votes.size());
  for (std::size_t i = 0; i < votes.size(); ++i) {
    const Votes& cell = votes[i];
    if (cell.count == 0) {
      traits[i].contrast = kUnseen;
      continue;
    }
    traits[i].contrast = static_cast<float>(cell.contrast) / static_cast<float>(cell.count);
    if (5 * std::int64_t{cell.lead} >= cell.count || traits[i].contrast < 0.5F) {
      traits[i].flat = color_of(cell.color);
    }
    traits[i].rim = static_cast<float>(cell.rim) / static_cast<float>(cell.count);
    traits[i].thick = pure && 12 * cell.blocks > cell.count;
  }
  return traits;
}

struct ExactColors {
  void add(Rgb color, double weight, const Traits& cell) {
    lab.push_back(to_lab(color));
    weights.push_back(weight);
    traits.push_back({color, cell.contrast, cell.rim, cell.thick});
  }

  ColorTraits measure_traits() const {
    const std::vector<std::uint32_t> order = spatial_order(lab);
    return {{ColorSet(lab, order), pick(weights.data(), order)}, pick(traits.data(), order)};
  }

  std::vector<Lab> lab;
  std::vector<double> weights;
  std::vector<Traits> traits;
};

ColorTraits exact_colors(const PixelReader& reader, const Cells& cells, const CellNumbers& numbers,
                         const std::vector<Traits>& traits, const Execution& execution) {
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
    numbers.each(pixels, solid ? 1 : count,
                 [&](std::size_t i, std::size_t place) { add(i, place, solid ? count : 1); });
  });
  ExactColors colors;
  for (std::uint32_t i = 0; i < sums.size(); ++i) {
    if (sums[i] > 0) {
      const std::uint32_t cell = cells.numbers[i / kColorsInCell];
      const auto channel = [&](int k) {
        return static_cast<std::uint8_t>((cell >> kBits * k) << 3 | (i >> 3 * k & 7));
      };
      colors.add({channel(2), channel(1), channel(0)}, static_cast<double>(sums[i]) / kFullCoverage,
                 traits[i / kColorsInCell]);
    }
  }
  return colors.measure_traits();
}

}  // namespace

ColorTraits measure_traits(const PixelReader& reader, std::size_t colors,
                           const Execution& execution) {
  Cells cells = sum_cells(reader, kBits, execution);
  const CellNumbers numbers(cells);
  std::vector<Traits> traits = cell_traits(reader, cells, numbers, execution);
  if (cells.numbers.size() <= 2 * colors + 16) {
    return exact_colors(reader, cells, numbers, traits, execution);
  }
  return {{std::move(cells.colors), std::move(cells.weights)}, std::move(traits)};
}

ColorTraits measure_traits(const Histogram& histogram) {
  require(histogram.total() > 0, kNoWeight);
  ExactColors colors;
  std::unordered_map<std::uint32_t, std::size_t> numbers;
  for (std::size_t i = 0; i < histogram.size(); ++i) {
    if (histogram.weights()[i] > 0) {
      const Rgb color = to_rgb(histogram.colors()[i]);
      const auto [entry, added] =
          numbers.try_emplace(color.r << 16 | color.g << 8 | color.b, numbers.size());
      if (added) {
        colors.add(color, 0, {});
      }
      colors.weights[entry->second] += histogram.weights()[i];
    }
  }
  ColorTraits found = colors.measure_traits();
  found.averaged = found.traits.size() > kMostColors;
  return found;
}

}  // namespace colorhist::detail
