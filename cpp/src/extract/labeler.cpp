#include "extract/labeler.hpp"

#include <algorithm>
#include <utility>

#include "base/dispatch.hpp"
#include "kernels/color.hpp"
#include "kernels/labels.hpp"
#include "kernels/pixels.hpp"

namespace colorhist::detail {

Bins Bins::nearest_to(std::vector<Lab> colors) {
  const std::vector<double> none(colors.size());
  Bins bins{Histogram(std::move(colors), none), Rule::nearest};
  bins.centers = ColorSet(bins.blank.colors());
  return bins;
}

Bins Bins::by_cell(const Cells& cells, const Clustering& clustering) {
  Bins bins{Histogram(clustering.centers, std::vector<double>(clustering.centers.size())),
            Rule::cell};
  bins.cell_bits = cells.bits;
  bins.table.resize(std::size_t{1} << 3 * cells.bits);
  for (std::size_t i = 0; i < cells.numbers.size(); ++i) {
    bins.table[cells.numbers[i]] = clustering.labels[i];
  }
  return bins;
}

Labeler::Labeler(const Bins& bins, std::size_t capacity)
    : bins_(bins),
      colors_(bins.rule == Bins::Rule::lab || bins.rule == Bins::Rule::nearest ? capacity : 0) {}

void Labeler::recall_nearest(const Pixel* pixels, std::size_t count, Label* labels) {
  // An icon would not repay clearing the table.
  seen_ += count;
  if (seen_ < 1 << 14 || bins_.centers.size() > kMostKnownBins) {
    find_nearest(pixels, count, labels);
    return;
  }
  const auto& run = kernels<LabelKernels>();
  known_.resize(kKnownColors);
  new_colors_.resize(count + kPadding);
  new_labels_.resize(count);
  new_places_.resize(count);
  const std::size_t missing =
      run.recall(known_.data(), pixels, count, labels, new_colors_.data(), new_places_.data());
  if (missing > 0) {
    find_nearest(new_colors_.data(), missing, new_labels_.data());
    run.remember(new_colors_.data(), new_labels_.data(), missing, known_.data());
    for (std::size_t k = 0; k < missing; ++k) {
      labels[new_places_[k]] = new_labels_[k];
    }
  }
}

void Labeler::find_nearest(const Pixel* pixels, std::size_t count, Label* labels) {
  kernels<ColorKernels>().pixels_to_lab(pixels, count, colors_.lab());
  // Among many bins, sorting the pixels by color prunes more than it costs.
  constexpr std::size_t kManyBins = 256;
  if (bins_.centers.size() <= kManyBins) {
    colors_.prepare(count);
    nearest_.find(colors_, bins_.centers);
    std::copy_n(nearest_.labels.begin(), count, labels);
    return;
  }
  std::vector<Lab> colors(count);
  for (std::size_t i = 0; i < count; ++i) {
    colors[i] = colors_[i];
  }
  const std::vector<std::uint32_t> order = spatial_order(colors);
  nearest_.find(ColorSet(colors, order), bins_.centers);
  for (std::size_t i = 0; i < count; ++i) {
    labels[order[i]] = nearest_.labels[i];
  }
}

void Labeler::label(const Pixel* pixels, std::size_t count, Label* labels, const LabPlanes* lab) {
  const auto& grid = kernels<LabelKernels>();
  switch (bins_.rule) {
    case Bins::Rule::rgb:
      grid.rgb(pixels, count, bins_.intervals.data(), labels);
      break;
    case Bins::Rule::hsv:
      grid.hsv(pixels, count, bins_.intervals.data(), labels);
      break;
    case Bins::Rule::lab:
      if (lab == nullptr) {
        kernels<ColorKernels>().pixels_to_lab(pixels, count, colors_.lab());
      }
      grid.lab(lab != nullptr ? *lab : colors_.lab(), count, bins_.intervals.data(), labels);
      break;
    case Bins::Rule::cell:
      kernels<PixelKernels>().cell_numbers(pixels, count, bins_.cell_bits, labels);
      break;
    case Bins::Rule::nearest:
      recall_nearest(pixels, count, labels);
      break;
  }
  if (!bins_.table.empty()) {
    grid.look_up(bins_.table.data(), count, labels);
  }
}

}  // namespace colorhist::detail
