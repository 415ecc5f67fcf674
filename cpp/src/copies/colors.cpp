#include "copies/colors.hpp"

#include <algorithm>
#include <cmath>

#include "colorhist/color.hpp"

namespace colorhist::detail {
namespace {

// A WindowMap is dithered, so colors are averaged over patches, each from a few samples of it.
constexpr int kPatches = 4, kSamples = 4;

// Colors differ if this share of the patches are this many CIE94 units apart. Lightness counts for
// less, since a copy that is a little brighter is no other colorway.
constexpr double kChangedShare = 0.3;
constexpr double kChange = 4.5;
constexpr double kLightnessWeight = 0.4;

// The bytes of L, a and b, in 16 bits each, so that one addition sums all three.
using ColorSum = std::uint64_t;

class ColorMap {
 public:
  explicit ColorMap(const Picture& picture) : map_(picture.windows()) {
    const BinTable& bins = picture.bins();
    for (int bin = 0; bin < BinTable::kSize; ++bin) {
      const ColorSum color = bins.colors[bin];
      colors_[bin] = (color & 0xff) | (color & 0xff00) << 8 | (color & 0xff0000) << 16;
    }
    colors_[WindowMap::kEmpty] = 255 | 128 << 16 | ColorSum{128} << 32;  // As if on white.
    blocks_[0] = std::max<int>(map_.columns, 1);
    blocks_[1] = std::clamp<int>(map_.rows, 1, WindowMap::kMaxBlocks / blocks_[0]);
    const std::uint8_t* box = picture.miniature().box;
    for (const int axis : {0, 1}) {
      const float unit = static_cast<float>(blocks_[axis]) / 255;
      length_[axis] = static_cast<float>(box[2 + axis] - box[axis]) * unit;
      middle_[axis] = static_cast<float>(box[2 + axis] + box[axis]) * unit / 2;
    }
  }

  // The four windows at a point of the miniature.
  ColorSum at(float x, float y) const {
    const auto block = [this](int axis, float place) {
      return std::clamp(static_cast<int>(middle_[axis] + place * length_[axis]), 0,
                        blocks_[axis] - 1);
    };
    const std::uint8_t* bytes = map_.blocks[block(1, y) * blocks_[0] + block(0, x)];
    const int labels = bytes[0] | bytes[1] << 8 | bytes[2] << 16;
    return colors_[labels & 63] + colors_[labels >> 6 & 63] + colors_[labels >> 12 & 63] +
           colors_[labels >> 18];
  }

 private:
  const WindowMap& map_;
  ColorSum colors_[BinTable::kSize];
  int blocks_[2];
  float middle_[2], length_[2];
};

Lab mean_of(ColorSum sum, int samples) {
  const auto mean = [&](int i) {
    return static_cast<double>(sum >> 16 * i & 0xffff) / (4 * samples);
  };
  return {mean(0) * kLightnessWeight / BinTable::kLightnessSteps, mean(1) - 128, mean(2) - 128};
}

}  // namespace

bool colors_differ(const Picture& outer, const Picture& inner, const Pose& pose) {
  const ColorMap theirs(outer), own(inner);
  const auto middle = [](int patch, int sample) {
    return (static_cast<float>(patch * kSamples + sample) + 0.5F) / (kPatches * kSamples) - 0.5F;
  };
  int shared = 0, changed = 0;
  for (int patch = 0; patch < kPatches * kPatches; ++patch) {
    ColorSum sums[2] = {};
    int samples = 0;
    for (int i = 0; i < kSamples * kSamples; ++i) {
      const float x = middle(patch % kPatches, i % kSamples);
      const float y = middle(patch / kPatches, i / kSamples);
      const auto place = [&](const float* of) { return of[0] * x + of[1] * y + of[2]; };
      const float across = place(pose.of[0]), down = place(pose.of[1]);
      if (std::abs(across) <= 0.5F && std::abs(down) <= 0.5F) {
        sums[0] += theirs.at(across, down);
        sums[1] += own.at(x, y);
        ++samples;
      }
    }
    if (2 * samples >= kSamples * kSamples) {
      ++shared;
      changed += delta_e(mean_of(sums[0], samples), mean_of(sums[1], samples)) > kChange ? 1 : 0;
    }
  }
  return changed > kChangedShare * shared;
}

}  // namespace colorhist::detail
