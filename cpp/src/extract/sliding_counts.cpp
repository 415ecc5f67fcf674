#include "extract/sliding_counts.hpp"

#include <algorithm>
#include <cmath>

namespace colorhist::detail {

SlidingCounts::SlidingCounts(Weighting weighting, int side, std::size_t bins)
    : weighting_(weighting),
      side_(side),
      counts_(bins + 1),
      at_least_(static_cast<std::size_t>(side) * side + 2),
      changes_(2 * static_cast<std::size_t>(side)) {
  if (weighting == Weighting::entropy || weighting == Weighting::fuzzy_entropy) {
    logs_.resize(at_least_.size());
    steps_.resize(at_least_.size());
    for (std::int64_t n = 1; n < static_cast<std::int64_t>(logs_.size()); ++n) {
      logs_[n] = std::llround(std::log(static_cast<double>(n)) * 0x1p36);
      steps_[n] = n * logs_[n] - (n - 1) * logs_[n - 1];
    }
  }
}

void SlidingCounts::weigh(const Label* const* rows, std::size_t count, float* weights) {
  const auto length = static_cast<std::ptrdiff_t>(count);
  switch (weighting_) {
    case Weighting::probability:
      return slide<Weighting::probability>(rows, length, weights);
    case Weighting::entropy:
      return slide<Weighting::entropy>(rows, length, weights);
    case Weighting::fuzzy_probability:
      return slide<Weighting::fuzzy_probability>(rows, length, weights);
    default:
      return slide<Weighting::fuzzy_entropy>(rows, length, weights);
  }
}

template <Weighting Kind>
void SlidingCounts::slide(const Label* const* rows, std::ptrdiff_t count, float* weights) {
  constexpr bool kEntropy = Kind == Weighting::entropy || Kind == Weighting::fuzzy_entropy;
  constexpr bool kFuzzy = Kind == Weighting::fuzzy_probability || Kind == Weighting::fuzzy_entropy;
  const std::ptrdiff_t side = side_, half = side / 2, area = side * side;
  std::int32_t* const counts = counts_.data() - kHidden;
  std::int32_t* const at_least = at_least_.data();
  const std::int64_t* const steps = steps_.data();
  std::int64_t entropy_sum = 0;  // Σ N ln N, with hidden pixels as one more bin.
  const auto change = [&](Label label, int by) {
    const std::int32_t upper = by > 0 ? ++counts[label] : counts[label]--;
    if constexpr (kFuzzy) {
      at_least[upper] += by;
    }
    if constexpr (kEntropy) {
      entropy_sum += by * steps[upper];
    }
  };
  const auto change_square = [&](std::ptrdiff_t x, int by) {
    for (std::ptrdiff_t k = 0; k < side; ++k) {
      std::for_each(rows[k] + x - half, rows[k] + x + half + 1,
                    [&](Label label) { change(label, by); });
    }
  };

  change_square(0, 1);
  at_least[0] = 1;
  std::int64_t largest = 0;
  for (std::ptrdiff_t x = 0; x < count; ++x) {
    // Mostly the same label leaves and enters. Listing the others first spares a branch for each.
    Label* const changes = changes_.data();
    Label* end = changes;
    for (std::ptrdiff_t k = 0; x > 0 && k < side; ++k) {
      const Label leaving = rows[k][x - half - 1], entering = rows[k][x + half];
      end[0] = leaving;
      end[1] = entering;
      end += leaving != entering ? 2 : 0;
    }
    for (const Label* pair = changes; pair != end; pair += 2) {
      change(pair[0], -1);
      change(pair[1], 1);
    }

    const Label center = rows[half][x];
    const std::int64_t hidden = counts[kHidden], shown = center == kHidden ? 0 : counts[center];
    const std::int64_t own = shown + hidden;
    std::int64_t top = kEntropy ? area : 1;
    if constexpr (kFuzzy) {
      for (; at_least[largest + 1] != 0; ++largest) {
      }
      for (; at_least[largest] == 0; --largest) {
      }
      top = std::max(largest, own);
    }
    if constexpr (kEntropy) {
      const std::int64_t sum =
          entropy_sum + own * logs_[own] - shown * logs_[shown] - hidden * logs_[hidden];
      weights[x] =
          static_cast<float>(area * logs_[top] - sum) / static_cast<float>(top * logs_[area]);
    } else {
      weights[x] = static_cast<float>(top) / static_cast<float>(own);
    }
  }
  change_square(count - 1, -1);
}

}  // namespace colorhist::detail
