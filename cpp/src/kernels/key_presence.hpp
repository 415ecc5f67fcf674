// How much of each key color an image has, from its bins and a table. For kernel sources only.
#pragma once

#include "kernels/key_sums.hpp"

namespace colorhist::detail {
namespace {

// Sixteen bits hold the sum of an image's bins, with 5 for a membership and 11 for a share.
constexpr int kFullMembership = 31, kShareShift = 5;

/// Past this part of kKeyReach, a membership rounds to 0.
constexpr float kUsefulReach = 0.75F;

inline KeyReach key_reach(const RegionPattern& keys) {
  float low[2] = {255, 255}, high[2] = {0, 0};
  for (int k = 0; k < kKeys && keys.used[k] != 0; ++k) {
    const float reach =
        kUsefulReach * kKeyReach * (1 + static_cast<float>(kChromaWeight) * keys.chroma[k]);
    const float stored[2] = {keys.a[k] + 128, keys.b[k] + 128};
    for (int axis = 0; axis < 2; ++axis) {
      low[axis] = min(low[axis], max(stored[axis] - reach, 0.0F));
      high[axis] = max(high[axis], min(stored[axis] + reach, 255.0F));
    }
  }
  const auto cells = [&](int axis) {
    return (static_cast<int>(high[axis]) - static_cast<int>(low[axis])) / kTableStep + 1;
  };
  return {static_cast<int>(low[0]), static_cast<int>(low[1]), cells(0), cells(1)};
}

inline void tabulate_keys(const RegionPattern& keys, const KeyReach& box, RegionScratch& scratch,
                          std::uint16_t* table) {
  constexpr int kLightnessStep = 256 / kTableLightnesses;
  constexpr int kColumnsAtOnce = WindowMap::kEmpty / kTableLightnesses;
  const auto middle = [](int first, int cell) { return min(first + cell * kTableStep + 1, 255); };
  for (int first = 0, all = box.a_count * box.b_count; first < all; first += kColumnsAtOnce) {
    BinTable colors{};
    int count = 0;
    for (int column = first; column < min(first + kColumnsAtOnce, all); ++column) {
      const int ab = middle(box.first_a, column / box.b_count) << 8 |
                     middle(box.first_b, column % box.b_count) << 16;
      for (int l = kLightnessStep / 2; l < 256; l += kLightnessStep, ++count) {
        colors.colors[count] = ab | l;
        colors.shares[count] = 1;
      }
    }
    fill_memberships(keys, colors, 1, scratch);
    for (int i = 0; i < count; ++i) {
      for (const float membership : scratch.memberships[i]) {
        *table++ = static_cast<std::uint16_t>(membership * kFullMembership + 0.5F);
      }
    }
  }
}

inline void key_presence(const RegionPattern& pattern, const KeyReach& box,
                         const std::uint16_t* table, const BinTable* images, std::size_t count,
                         float* scores) {
  constexpr int kWordLanes = kLanes == 1 ? 1 : kLanes == 4 ? 8 : kKeys, kRun = 16;
  using Words = Vector<std::uint16_t, kWordLanes>;
  for (std::size_t row = 0; row < count; ++row) {
    const BinTable& bins = images[row];
    fetch_ahead(&bins, sizeof bins, kReadAhead);
    Words sums[kKeys / kWordLanes] = {};
    for (int first = 0; first < BinTable::kSize && bins.shares[first] != 0; first += kRun) {
      alignas(64) std::int32_t cells[kRun];
      alignas(64) std::uint16_t shares[kRun];
      for (int i = 0; i < kRun; i += kLanes) {
        const Uints colors = load(bins.colors + first + i);
        const auto cell = [&](int byte, int start, int size) {
          return min(max(channel(colors, byte) - start, Ints{}) / kTableStep, splat(size - 1));
        };
        const Ints column =
            cell(1, box.first_a, box.a_count) * box.b_count + cell(2, box.first_b, box.b_count);
        store(cells + i, (column * kTableLightnesses + (channel(colors, 0) >> 4)) * kKeys);
      }
      for (int i = 0; i < kRun; ++i) {
        shares[i] = bins.shares[first + i] >> kShareShift;
      }
      const std::int32_t* cell_at = pinned(&cells[0]);
      const std::uint16_t* share_at = pinned(&shares[0]);
      COLORHIST_UNROLL
      for (int i = 0; i < kRun; ++i) {
        for (int k = 0; k < kKeys / kWordLanes; ++k) {
          sums[k] += load<Words>(table + cell_at[i] + k * kWordLanes) * share_at[i];
        }
      }
    }
    std::uint16_t words[kKeys];
    float mix[kKeys];
    std::memcpy(words, sums, sizeof words);
    for (int k = 0; k < kKeys; ++k) {
      mix[k] =
          static_cast<float>(words[k]) * (1.0F / (kFullMembership * (kFullShare >> kShareShift)));
    }
    const auto met = [](Floats has, Floats needs) {
      // Enough for a box of a twentieth of the image counts most; more breaks ties.
      return (min(has * 4.5F, needs) + min(has, needs) * 0.05F) * needs;
    };
    scores[row] = total(each(met, roots(load_mix(mix)), load_mix(pattern.whole)));
  }
}

}  // namespace
}  // namespace colorhist::detail
