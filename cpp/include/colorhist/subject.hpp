// The colors of the thing that an image shows, with its backdrop left out. See docs/subjects.md.
#pragma once

#include <cstdint>

#include "colorhist/contents.hpp"

namespace colorhist {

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
