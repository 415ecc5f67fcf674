// The count-based weightings for any neighborhood D and any number of bins, where no kernel serves.
// The square slides along a row, dropping one column and taking in another, so a pixel costs D
// steps and not D².
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "colorhist/extract.hpp"
#include "kernels/layout.hpp"

namespace colorhist::detail {

class SlidingCounts {
 public:
  SlidingCounts(Weighting weighting, int side, std::size_t bins);

  /// `rows` are the D rows around the pixels, each with D / 2 more labels before and after.
  void weigh(const Label* const* rows, std::size_t count, float* weights);

 private:
  template <Weighting Kind>
  void slide(const Label* const* rows, std::ptrdiff_t count, float* weights);

  Weighting weighting_;
  int side_;
  std::vector<std::int32_t> counts_;    // For kHidden, then for each bin.
  std::vector<std::int32_t> at_least_;  // For each n, how many bins have n or more.
  std::vector<std::int64_t> logs_;      // ln n in fixed point, so that a running sum cannot drift.
  std::vector<std::int64_t> steps_;     // What n ln n gains from n - 1 to n.
  std::vector<Label> changes_;
};

}  // namespace colorhist::detail
