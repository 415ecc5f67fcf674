// From pixels to the numbers of their bins, for every kind of binning.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "color/color_set.hpp"
#include "colorhist/histogram.hpp"
#include "extract/cells.hpp"
#include "extract/clustering.hpp"

namespace colorhist::detail {

/// A set of bins, and the rule that finds a pixel's.
struct Bins {
  enum class Rule : std::uint8_t { rgb, hsv, lab, cell, nearest };

  /// Each pixel goes to the nearest of `colors`.
  static Bins nearest_to(std::vector<Lab> colors);
  /// Each pixel goes where its cell went.
  static Bins by_cell(const Cells& cells, const Clustering& clustering);

  Histogram blank;  ///< The bins, with no weight.
  Rule rule;
  std::array<int, 3> intervals{};  ///< For rgb, hsv and lab.
  int cell_bits = 0;               ///< For cell.
  std::vector<Label> table{};      ///< If not empty, the bin for each number that the rule gives.
  ColorSet centers{};              ///< For nearest.
};

/// One for each thread.
class Labeler {
 public:
  /// For at most `capacity` pixels at a time.
  Labeler(const Bins& bins, std::size_t capacity);

  /// Pass the pixels' Lab colors as `lab` if they are known already.
  void label(const Pixel* pixels, std::size_t count, Label* labels, const LabPlanes* lab = nullptr);

 private:
  void find_nearest(const Pixel* pixels, std::size_t count, Label* labels);
  void recall_nearest(const Pixel* pixels, std::size_t count, Label* labels);

  const Bins& bins_;
  ColorSet colors_;
  Nearest nearest_;

  // An image repeats its colors, so recent ones are kept with their bins.
  std::size_t seen_ = 0;
  std::vector<Label> known_;
  std::vector<Pixel> new_colors_;
  std::vector<Label> new_labels_;
  std::vector<std::uint32_t> new_places_;
};

}  // namespace colorhist::detail
