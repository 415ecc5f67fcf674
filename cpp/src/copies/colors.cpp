#include "copies/colors.hpp"

#include <algorithm>
#include <cmath>

#include "colorhist/color.hpp"

namespace colorhist::detail {
namespace {

// A WindowMap is dithered, so colors are averaged over so many patches along each side. They leave
// out the rim, whose windows may hold some of a border.
constexpr int kPatches = 4;
constexpr float kInside = 0.88F;
constexpr float kHalf = kInside / kPatches / 2;

// Colors differ if this share of the patches are this many CIE94 units apart. Lightness counts for
// less, since a copy that is a little brighter is no other colorway.
constexpr double kChangedShare = 0.3, kChange = 4.5, kLightnessWeight = 0.4;

// The bytes of L, a and b side by side, so that one addition sums all three.
using ColorSum = std::uint64_t;
constexpr int kFieldBits = 21;
// A block at the edge of a patch counts by so many parts of its side.
constexpr int kParts = 8;

struct Patch {
  float middle[2], half[2];
};

class ColorMap {
 public:
  explicit ColorMap(const Picture& picture) : map_(picture.windows()) {
    const BinTable& bins = picture.bins();
    for (int bin = 0; bin < BinTable::kSize; ++bin) {
      constexpr std::uint32_t kWhite = 0x8080ff;  // What shows through, as in a Miniature.
      const ColorSum color = bin == WindowMap::kEmpty ? kWhite : bins.colors[bin];
      colors_[bin] =
          (color & 255) | (color >> 8 & 255) << kFieldBits | (color >> 16 & 255) << 2 * kFieldBits;
    }
    blocks_[0] = std::max<int>(map_.columns, 1);
    blocks_[1] = std::clamp<int>(map_.rows, 1, WindowMap::kMaxBlocks / blocks_[0]);
    const std::uint8_t* box = picture.miniature().box;
    for (const int axis : {0, 1}) {
      const float unit = static_cast<float>(blocks_[axis] * kParts) / 255;
      length_[axis] = static_cast<float>(box[2 + axis] - box[axis]) * unit;
      middle_[axis] = static_cast<float>(box[2 + axis] + box[axis]) * unit / 2;
    }
  }

  // With its lightness weighted.
  Lab mean(const Patch& patch) const {
    int begin[2], end[2];
    for (const int axis : {0, 1}) {
      const auto edge = [&](float offset, int low, int high) {
        const float place = middle_[axis] + (patch.middle[axis] + offset) * length_[axis];
        return std::clamp(static_cast<int>(place + 0.5F), low, high);
      };
      begin[axis] = edge(-patch.half[axis], 0, blocks_[axis] * kParts - 1);
      end[axis] = edge(patch.half[axis], begin[axis] + 1, blocks_[axis] * kParts);
    }
    const auto parts = [&](int axis, int block) {
      return std::min(end[axis], (block + 1) * kParts) - std::max(begin[axis], block * kParts);
    };
    ColorSum sum = 0;
    for (int y = begin[1] / kParts; y * kParts < end[1]; ++y) {
      for (int x = begin[0] / kParts; x * kParts < end[0]; ++x) {
        const std::uint8_t* bytes = map_.blocks[y * blocks_[0] + x];
        const int labels = bytes[0] | bytes[1] << 8 | bytes[2] << 16;
        sum += (colors_[labels & 63] + colors_[labels >> 6 & 63] + colors_[labels >> 12 & 63] +
                colors_[labels >> 18]) *
               static_cast<ColorSum>(parts(0, x) * parts(1, y));
      }
    }
    const double unit = 0.25 / ((end[0] - begin[0]) * (end[1] - begin[1]));
    const auto field = [&](int i) {
      return static_cast<double>(sum >> kFieldBits * i & ((1U << kFieldBits) - 1)) * unit;
    };
    return {field(0) * (kLightnessWeight / BinTable::kLightnessSteps), field(1) - 128,
            field(2) - 128};
  }

 private:
  const WindowMap& map_;
  ColorSum colors_[BinTable::kSize];
  int blocks_[2];
  float middle_[2], length_[2];
};

}  // namespace

bool colors_differ(const Picture& outer, const Picture& inner, const Pose& pose) {
  const auto middle = [](int i) { return static_cast<float>(2 * i + 1 - kPatches) * kHalf; };
  const ColorMap outer_map(outer), inner_map(inner);
  int shared = 0, changed = 0;
  for (int i = 0; i < kPatches * kPatches; ++i) {
    const Patch own{{middle(i % kPatches), middle(i / kPatches)}, {kHalf, kHalf}};
    Patch theirs{};
    bool within = true;
    for (const int axis : {0, 1}) {
      const float* of = pose.of[axis];
      theirs.middle[axis] = of[0] * own.middle[0] + of[1] * own.middle[1] + of[2];
      theirs.half[axis] = std::max(std::abs(of[0]), std::abs(of[1])) * kHalf;
      within &= std::abs(theirs.middle[axis]) + theirs.half[axis] <= 0.5F;
    }
    if (within) {
      ++shared;
      changed += delta_e(outer_map.mean(theirs), inner_map.mean(own)) > kChange ? 1 : 0;
    }
  }
  return changed > kChangedShare * shared;
}

}  // namespace colorhist::detail
