#include "copies/align.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/dispatch.hpp"

namespace colorhist::detail {
namespace {

// The correlation that a pose must have before each step.
constexpr float kFloors[] = {0.2F, 0.35F, 0.45F, 0.55F, 0.6F, 0.6F, 0.6F, 0.6F};
constexpr float kLeastCovered = 0.6F;

// A step that moves no point further than this share of a side is the last.
constexpr float kSettled = 0.004F;
// Keeps a pose in place along stripes, which do not tell where it belongs.
constexpr float kDamping = 20;
// An outer picture that is enlarged more than this is blurred enough by that.
constexpr float kSoftSpan = 0.82F;

std::array<float, 6> solve(Misfit& misfit) {
  auto& rows = misfit.products;
  float inverses[6];
  for (int i = 0; i < 6; ++i) {
    inverses[i] = 1 / (rows[i][i] + kDamping);
    for (int j = i + 1; j < 6; ++j) {
      const float factor = rows[i][j] * inverses[i];
      for (int k = j; k < 6; ++k) {
        rows[j][k] -= factor * rows[i][k];
      }
      misfit.errors[j] -= factor * misfit.errors[i];
    }
  }
  std::array<float, 6> step{};
  for (int i = 5; i >= 0; --i) {
    float rest = misfit.errors[i];
    for (int j = i + 1; j < 6; ++j) {
      rest -= rows[i][j] * step[j];
    }
    step[i] = rest * inverses[i];
  }
  return step;
}

}  // namespace

float span(const Pose& pose, int axis) {
  return std::sqrt(pose.of[0][axis] * pose.of[0][axis] + pose.of[1][axis] * pose.of[1][axis]);
}

std::optional<Pose> align(const OuterPicture& outer, const InnerPicture& inner, Pose pose) {
  const bool enlarged = span(pose, 0) * span(pose, 1) < kSoftSpan * kSoftSpan;
  for (const float floor : kFloors) {
    Misfit misfit;
    kernels<OverlayKernels>().misfit(enlarged ? outer.sharp : outer.soft, inner, pose, misfit);
    const bool fits = misfit.correlation >= floor && misfit.covered >= kLeastCovered;
    if (!fits) {
      return std::nullopt;
    }
    const std::array<float, 6> step = solve(misfit);
    for (float* row : pose.of) {
      const float across = row[0], down = row[1];
      for (int k = 0; k < 3; ++k) {
        row[k] -= across * step[k] + down * step[3 + k];
      }
    }
    const auto moved = [&](int i) {
      return (std::abs(step[i]) + std::abs(step[i + 1])) / 2 + std::abs(step[i + 2]);
    };
    if (std::max(moved(0), moved(3)) < kSettled) {
      break;
    }
  }
  return pose;
}

}  // namespace colorhist::detail
