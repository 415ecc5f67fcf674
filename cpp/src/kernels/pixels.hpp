// From the caller's samples to packed pixels, and from those to sums for each color cell.
#pragma once

#include "kernels/layout.hpp"

namespace colorhist::detail {

/// A tally packs a cell's pixel count above the sums of its channels' low bits, 16 bits each, so
/// that one addition counts a pixel. It wraps to 0 at kTallyLimit pixels.
using Tally = std::uint64_t;
constexpr int kTallyCountShift = 51;
constexpr std::uint64_t kTallyLimit = std::uint64_t{1} << (64 - kTallyCountShift);

/// Occupied cells are listed this many at a time.
constexpr std::uint32_t kCellBlock = 4096;

struct WrappedTally {
  std::uint32_t cell;
  Tally sums;
};

/// The caller's samples need no padding.
struct PixelKernels {
  /// From 8-bit pixels `step` (3 or 4) bytes apart. Alpha is read if `alpha`, and is 255 otherwise.
  void (*unpack)(const std::uint8_t* bytes, std::size_t count, int step, bool bgr, bool alpha,
                 Pixel* pixels);
  void (*unpack_gray)(const std::uint8_t* bytes, std::size_t count, Pixel* pixels);
  /// To 3 bytes a pixel; `bytes` needs no padding.
  void (*pack)(const Pixel* pixels, std::size_t count, std::uint8_t* bytes);

  /// Round samples to 8 bits; false if a float is not between 0 and 1.
  bool (*round_uint16)(const void* samples, std::size_t count, std::uint8_t* bytes);
  bool (*round_float32)(const void* samples, std::size_t count, std::uint8_t* bytes);
  bool (*round_float64)(const void* samples, std::size_t count, std::uint8_t* bytes);

  /// Multiplies `coverage` by each pixel's alpha. Returns whether all of it equals `full`.
  bool (*apply_alpha)(const Pixel* pixels, std::size_t count, std::uint32_t full,
                      std::uint32_t* coverage);

  /// A cell's number is the top `bits` (5 to 7) bits of red, green and blue, in that order.
  void (*cell_numbers)(const Pixel* pixels, std::size_t count, int bits, Label* cells);
  /// Adds pixels, which do need padding, to their cells' tallies. Lists the tallies that wrapped,
  /// which it also clears, and returns how many. Long runs are the fastest.
  std::size_t (*tally)(PackedPixels pixels, std::size_t count, int bits, Tally* tallies,
                       WrappedTally* wrapped);
  /// Lists the cells of one block whose tally is not 0, and returns how many. Blocks and the cells
  /// in them follow a Z curve, which keeps similar colors together.
  std::size_t (*occupied)(const Tally* tallies, int bits, std::uint32_t block,
                          std::uint32_t* cells);

  static const PixelKernels baseline, avx2, avx512;
};

}  // namespace colorhist::detail
