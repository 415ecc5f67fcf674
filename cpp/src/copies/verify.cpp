#include "copies/verify.hpp"

#include <algorithm>
#include <cmath>

#include "base/dispatch.hpp"
#include "colorhist/copies.hpp"
#include "copies/align.hpp"
#include "copies/colors.hpp"

namespace colorhist::detail {
namespace {

constexpr int kSide = Miniature::kSide;

// The score is the share of the detail that agrees, with this much more counted as if it did not.
// Two things of one outline agree well, but in little.
constexpr float kDoubtedDetail = 58;

// A drawing has little detail, so it also passes as a plain copy: in the same place, shape and
// colors. Each share of the detail that disagrees then costs this much of the score.
constexpr float kPlainPenalty = 2.2F;
constexpr float kPlainDoubt = 0.5F;
constexpr float kPlainShift = 0.06F, kPlainStretch = 0.04F;

// In a rough miniature, speckles hide most detail. It passes from this lower score on, but only in
// the same colors, and if no part of the whole image has moved by more than this share of a side.
// Two products of one outline do that too, so the share of the tiles that are bare counts against
// it.
constexpr float kRoughScore = 0.1F, kRoughShift = 0.022F, kBarePenalty = 0.9F;

// Lookalikes fit best when stretched, and copies rarely are.
constexpr float kFreeStretch = 0.01F, kStretchPenalty = 2, kMostStretchPenalty = 0.15F;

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

// The most that the pose moves a corner of the inner box, where each box places its miniature in
// the image.
float shift(const Pose& pose, const std::uint8_t* outer, const std::uint8_t* inner) {
  float most = 0;
  for (const int axis : {0, 1}) {
    const auto length = [axis](const std::uint8_t* box) {
      return static_cast<float>(box[2 + axis] - box[axis]);
    };
    const auto middle = [axis](const std::uint8_t* box) {
      return static_cast<float>(box[2 + axis] + box[axis]) / 2;
    };
    const float* of = pose.of[axis];
    const float spread =
        std::abs(of[axis] * length(outer) - length(inner)) + std::abs(of[1 - axis] * length(outer));
    most = std::max(most,
                    spread / 2 + std::abs(middle(outer) + of[2] * length(outer) - middle(inner)));
  }
  return most / 255;
}

// The score of two pictures, if they turn out to have the same colors.
float plain_score(const Miniature& outer, const Miniature& inner, const Pose& pose,
                  const Detail& detail) {
  if (outer.rough != 0 || inner.rough != 0) {
    const float lead = detail.agreeing / (detail.all + kDoubtedDetail) - kRoughScore -
                       kBarePenalty * (1 - detail.all / Detail::kMost);
    return shift(pose, outer.box, inner.box) <= kRoughShift
               ? std::min(static_cast<float>(kCopyScore) + lead, 1.0F)
               : 0;
  }
  constexpr std::uint8_t kWhole[] = {0, 0, 255, 255};
  if (shift(pose, kWhole, kWhole) > kPlainShift || stretch(outer, inner, pose) > kPlainStretch) {
    return 0;
  }
  return 1 - kPlainPenalty * (1 - detail.agreeing / (detail.all + kPlainDoubt));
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

std::vector<CopyKey> window_keys(const Picture& picture) {
  std::vector<CopyKey> keys(Windows::crops().size());
  Windows::crops().make_keys(picture.miniature(), keys.size(), keys.data());
  return keys;
}

std::optional<Pose> best_guess(const std::vector<CopyKey>& windows, const CopyKey& whole) {
  KeyTable turns(kTurns);
  for (int turn = 0; turn < kTurns; ++turn) {
    turns.set(turn, turned(whole, turn));
  }
  std::optional<Pose> guess;
  int best = kLeastScore;
  KeyScores scores;
  const auto key_of = [&](std::size_t window) -> const CopyKey& { return windows[window]; };
  scores.each(turns, windows.size(), key_of, [&](std::size_t window) {
    if (window == 0 && scores.of(0) + kPlainBonus > best) {
      best = scores.of(0) + kPlainBonus;
      guess = Windows::crops().pose(0, 0);
    }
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
  const float plain = plain_score(picture_.miniature(), copy.miniature(), *pose, detail);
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
  const std::vector<CopyKey> keys = window_keys(other);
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
