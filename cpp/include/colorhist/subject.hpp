// The colors of the thing that an image shows, with its backdrop left out. See docs/subjects.md.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "colorhist/contents.hpp"
#include "colorhist/execution.hpp"
#include "colorhist/histogram.hpp"
#include "colorhist/image.hpp"

namespace colorhist {

/// The eleven basic words, or those of fine_names().
enum class Names : std::uint8_t { basic, fine };

struct SubjectOptions {
  Names names = Names::basic;
  std::optional<ImageView> mask;  ///< As in HistogramOptions.
};

struct NamedShare {
  std::string_view name;  ///< Of static text.
  double share;
};

struct SubjectColors {
  std::vector<NamedShare> colors;  ///< Likeliest first. The shares add up to 1.
  /// False if there is neither a plain nor a transparent backdrop. The colors are then a guess from
  /// those that are in the middle and not on the rim.
  bool backdrop_found;
};

/// Throws std::invalid_argument if no pixel is visible.
SubjectColors subject_colors(const ImageView& image, const SubjectOptions& options = {},
                             const Execution& execution = {});

/// The colors that subject_colors() names, each weighted by how much it says about the subject.
Histogram subject_histogram(const ImageView& image, const Execution& execution = {});

/// What a descriptor stores of the subject. Plain, little-endian bytes, safe in any pattern.
struct Subject {
  /// The share of the subject that each word names, as people name photographed things.
  WordShares words;
  /// For each bin of the BinTable, 255 times the square root of its share of the subject.
  std::uint8_t bins[BinTable::kSize];
  std::uint8_t area;      ///< The subject's share of the image, in 255ths.
  std::uint8_t backdrop;  ///< Not 0 if a backdrop was found, or the image is a cutout.
};

}  // namespace colorhist
