#include "copies/verify.hpp"

#include <algorithm>
#include <cmath>

#include "base/dispatch.hpp"
#include "copies/align.hpp"
#include "copies/colors.hpp"

namespace colorhist::detail {
namespace {

constexpr int kSide = Miniature::kSide;

// The score is the share of the detail that agrees, with this much more counted as if it did not.
// Two things of one outline agree well, but in little.
constexpr float kDoubtedDetail = 44;

// A drawing has little detail, so it also passes as a plain copy: in the same place, shape and
// colors. Each share of the detail that disagrees then costs this much of the score.
constexpr float kPlainPenalty = 4;
constexpr float kPlainDoubt = 0.5F;
constexpr float kPlainShift = 0.04F, kPlainStretch = 0.04F;

// Lookalikes fit best when stretched, and copies rarely are.
constexpr float kFreeStretch = 0.01F, kStretchPenalty = 2, kMostStretchPenalty = 0.15F;

// Keys that agree less than this are not worth a closer look.
constexpr int kLeastKeyScore = kFullScore * 6 / 10;

// How much more the pose enlarges in one direction than in another, in the images' true shapes.
float stretch(const Miniature& outer, const Miniature& inner, const Pose& pose) {
  const auto side = [](const Miniature& miniature, int axis) {
    return static_cast<float>(std::max(axis == 0 ? miniature.shape : 255 - miniature.shape, 1));
  };
  const auto at = [&](int i, int j) { return pose.of[i][j] * side(outer, i) / side(inner, j); };
  const auto length = [](float x, float y) { return std::sqrt(x * x + y * y); };
  const float turning = length(at(0, 0) + at(1, 1), at(0, 1) - at(1, 0));
  const float mirroring = length(at(0, 0) - at(1, 1), at(0, 1) + at(1, 0));
  return 2 * std::min(turning, mirroring) / (std::abs(turning - mirroring) + 1e-6F);
}

bool is_in_place(const Pose& pose) {
  const auto off = [&](int axis) {
    const float* of = pose.of[axis];
    return (std::abs(of[axis] - 1) + std::abs(of[1 - axis])) / 2 + std::abs(of[2]);
  };
  return std::max(off(0), off(1)) <= kPlainShift;
}

// The variance that makes the inner picture as blurred as the outer one is, once that is enlarged
// and interpolated.
float missing_blur(const Pose& pose, int axis) {
  constexpr float kOwnBlur = Miniature::kReach * Miniature::kReach / 9;
  constexpr int kPoints = 8;
  const float* of = pose.of[std::abs(pose.of[1][axis]) > std::abs(pose.of[0][axis]) ? 1 : 0];
  float interpolated = 0;
  for (int cell = 1; cell < kSide; cell += kSide / kPoints) {
    const float own = (static_cast<float>(cell) + 0.5F) / kSide - 0.5F;
    const float place = ((of[0] + of[1]) * own + of[2] + 0.5F) * kSide - 0.5F;
    const float part = place - std::floor(place);
    interpolated += part * (1 - part) / kPoints;
  }
  const float scale = span(pose, axis);
  return std::clamp((kOwnBlur + interpolated) / (scale * scale + 1e-6F) - kOwnBlur, 0.0F, 2.0F / 3);
}

std::vector<Key> window_keys(const Picture& picture) {
  std::vector<Key> keys(Windows::crops().size());
  Windows::crops().make_keys(picture.miniature(), keys.size(), keys.data());
  return keys;
}

std::optional<Pose> best_guess(const std::vector<Key>& windows, const Key& whole) {
  KeyTable turns(kTurns);
  for (int turn = 0; turn < kTurns; ++turn) {
    turns.set(turn, turned(whole, turn));
  }
  std::optional<Pose> guess;
  int best = kLeastKeyScore;
  KeyScores scores;
  const auto key_of = [&](std::size_t window) -> const Key& { return windows[window]; };
  scores.each(turns, windows.size(), key_of, [&](std::size_t window) {
    if (scores.highest() > best) {
      best = scores.highest();
      guess = Windows::crops().pose(window, static_cast<int>(scores.best_row()));
    }
  });
  return guess;
}

}  // namespace

Original::Original(const Picture& picture) : picture_(picture) {
  kernels<OverlayKernels>().prepare_outer(picture.miniature(), outer_);
}

Verdict Original::verify(const Picture& copy, const Pose& guess, double floor) const {
  InnerPicture inner;
  kernels<OverlayKernels>().prepare_inner(copy.miniature(), inner);
  const std::optional<Pose> pose = align(outer_, inner, guess);
  if (!pose) {
    return {};
  }
  const float blurs[] = {missing_blur(*pose, 0), missing_blur(*pose, 1)};
  const Detail detail = kernels<OverlayKernels>().compare(outer_.sharp, inner, *pose, blurs);
  const float stretched = stretch(picture_.miniature(), copy.miniature(), *pose);
  const float edited =
      detail.agreeing / (detail.all + kDoubtedDetail) -
      std::clamp((stretched - kFreeStretch) * kStretchPenalty, 0.0F, kMostStretchPenalty);
  const float plain = is_in_place(*pose) && stretched <= kPlainStretch
                          ? 1 - kPlainPenalty * (1 - detail.agreeing / (detail.all + kPlainDoubt))
                          : 0;
  if (std::max(edited, plain) < floor) {
    return {};
  }
  const bool recolored = colors_differ(picture_, copy, *pose);
  return {std::max(edited, recolored ? 0 : plain), recolored};
}

Comparer::Comparer(const Picture& picture)
    : picture_(picture), original_(picture), keys_(window_keys(picture)) {}

Verdict Comparer::compare(const Picture& other, double floor) const {
  if (compare_bytes(picture_, other) == 0) {
    return {1, false};
  }
  const std::vector<Key> keys = window_keys(other);
  Verdict within, around;
  if (const std::optional<Pose> guess = best_guess(keys_, keys[0])) {
    within = original_.verify(other, *guess, floor);
  }
  if (const std::optional<Pose> guess = best_guess(keys, keys_[0])) {
    around = Original(other).verify(picture_, *guess, floor);
  }
  return around.score > within.score ? around : within;
}

}  // namespace colorhist::detail
