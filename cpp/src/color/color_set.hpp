// A set of Lab colors laid out for the proximity kernels. They run fastest when colors that are
// close in the list are close in Lab, as the pixels of a row are, or colors in spatial_order().
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/aligned.hpp"
#include "base/parallel.hpp"
#include "colorhist/color.hpp"
#include "kernels/layout.hpp"

namespace colorhist::detail {

constexpr std::size_t round_up(std::size_t count, std::size_t step) {
  return (count + step - 1) / step * step;
}

class ColorSet {
 public:
  ColorSet() = default;
  /// Room for `capacity` colors. Write them through set() or lab(), then call prepare().
  explicit ColorSet(std::size_t capacity);
  explicit ColorSet(const std::vector<Lab>& colors);
  /// The colors at the positions in `order`.
  ColorSet(const std::vector<Lab>& colors, const std::vector<std::uint32_t>& order);
  ColorSet(ColorSet&&) = default;
  ColorSet& operator=(ColorSet&&) = default;

  void set(std::size_t i, const Lab& color) {
    planes_.l[i] = static_cast<float>(color.l);
    planes_.a[i] = static_cast<float>(color.a);
    planes_.b[i] = static_cast<float>(color.b);
  }
  LabPlanes lab() { return {planes_.l, planes_.a, planes_.b}; }
  void prepare(std::size_t size);

  Lab operator[](std::size_t i) const { return {planes_.l[i], planes_.a[i], planes_.b[i]}; }
  std::size_t size() const { return planes_.size; }
  std::size_t groups() const { return (size() + kGroup - 1) / kGroup; }
  std::size_t padded_size() const { return groups() * kGroup; }
  const ColorPlanes& planes() const { return planes_; }
  const GroupBoxes& boxes() const { return boxes_; }

 private:
  Aligned<float> storage_;
  ColorPlanes planes_{};
  GroupBoxes boxes_{};
};

/// Each point's nearest center and the squared distance to it, with padding.
struct Nearest {
  /// There must be a center.
  void find(const ColorSet& points, const ColorSet& centers, const Execution& execution = {});

  std::vector<Label> labels;
  std::vector<float> squares;
  std::vector<float> scratch;
};

/// The positions of `colors` in an order that keeps similar colors together.
std::vector<std::uint32_t> spatial_order(const std::vector<Lab>& colors);

/// An order with tighter groups than spatial_order(), which takes several times as long to find.
std::vector<std::uint32_t> tight_order(const std::vector<Lab>& colors);

/// Like spatial_order(), but without the colors whose weight is 0.
std::vector<std::uint32_t> spatial_order(const std::vector<Lab>& colors,
                                         const std::vector<double>& weights);

/// Calls run(first, last) on ranges of the groups of `points`, small enough to cancel between.
template <class Run>
void in_steps(const ColorSet& points, std::size_t centers, const Execution& execution, Run run) {
  const std::size_t step = 1 + (std::size_t{1} << 16) / (centers + 1);
  for (std::size_t first = 0; first < points.groups(); first += step) {
    if (first > 0) {
      checkpoint(execution);
    }
    run(first, std::min(first + step, points.groups()));
  }
}

}  // namespace colorhist::detail
