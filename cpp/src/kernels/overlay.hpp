// Lays one miniature over another. Every level gives the same bits.
#pragma once

#include "colorhist/miniature.hpp"
#include "kernels/layout.hpp"

namespace colorhist::detail {

constexpr int kCoarseSide = Miniature::kSide / 2;

/// Where each point of the inner picture lies in the outer one. Both run from -1/2 to 1/2.
struct Pose {
  /// For each axis of the outer picture: the factors of the inner x and y, and a constant.
  float of[2][3];
};

/// Values row by row, with room to read one row before and after them.
template <int Side>
struct alignas(64) Plane {
  float before[Side], at[Side * Side], after[Side];
};

/// For each cell, four times its level and those of the cells to the right, below, and both.
struct Corners {
  std::uint32_t of[Miniature::kSide * Miniature::kSide];
};

struct OuterPicture {
  Corners sharp, soft;
};

struct InnerPicture {
  Plane<Miniature::kSide> levels;
  /// At half the size: how each cell differs from those around it, and the slopes of that.
  Plane<kCoarseSide> relief, slopes[2];
};

/// The normal equations for a better pose, in the order of Pose::of, in the inner picture's frame.
struct Misfit {
  float products[6][6], errors[6];
  float correlation;  ///< Of the two reliefs.
  float covered;      ///< The share of the inner picture that lies within the outer.
};

/// Each tile counts up to 1 for each of three kinds of detail, if either picture has any there.
struct Detail {
  static constexpr int kMost = 192;
  float all, agreeing;
};

struct OverlayKernels {
  void (*prepare_outer)(const Miniature& miniature, OuterPicture& picture);
  void (*prepare_inner)(const Miniature& miniature, InnerPicture& picture);
  void (*misfit)(const Corners& outer, const InnerPicture& inner, const Pose& pose, Misfit& misfit);

  /// The inner picture is first blurred by a variance, in cells, of at most 2/3 along each axis.
  Detail (*compare)(const Corners& outer, const InnerPicture& inner, const Pose& pose,
                    const float* variances);

  static const OverlayKernels baseline, avx2, avx512;
};

}  // namespace colorhist::detail
