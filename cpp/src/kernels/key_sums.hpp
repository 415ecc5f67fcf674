// From an image's bins and window map to the mix of key colors in any box. For kernel sources only.
#pragma once

#include "kernels/bin_table.hpp"
#include "kernels/regions.hpp"

namespace colorhist::detail {
namespace {

/// A value for each key color.
struct KeyMix {
  static constexpr int kVectors = kKeys / kLanes;
  Floats at[kVectors];
};

template <class Function, class... Mixes>
inline KeyMix each(Function function, const Mixes&... mixes) {
  KeyMix result;
  for (int i = 0; i < KeyMix::kVectors; ++i) {
    result.at[i] = function(mixes.at[i]...);
  }
  return result;
}

inline KeyMix load_mix(const float* from) {
  KeyMix mix;
  for (int i = 0; i < KeyMix::kVectors; ++i, from += kLanes) {
    mix.at[i] = load(from);
  }
  return mix;
}

inline void store_mix(float* to, const KeyMix& mix) {
  for (int i = 0; i < KeyMix::kVectors; ++i, to += kLanes) {
    store(to, mix.at[i]);
  }
}

inline KeyMix operator+(const KeyMix& x, const KeyMix& y) {
  return each([](Floats p, Floats q) { return p + q; }, x, y);
}
inline KeyMix operator-(const KeyMix& x, const KeyMix& y) {
  return each([](Floats p, Floats q) { return p - q; }, x, y);
}
inline KeyMix operator*(const KeyMix& x, const KeyMix& y) {
  return each([](Floats p, Floats q) { return p * q; }, x, y);
}
inline KeyMix operator*(const KeyMix& x, float factor) {
  return each([=](Floats p) { return p * factor; }, x);
}
inline KeyMix roots(const KeyMix& x) {
  return each([](Floats p) { return sqrt(p); }, x);
}

/// Adds by halves, as sum() goes on to do, so that every level adds in the same order.
inline Floats folded(KeyMix mix) {
  for (int half = KeyMix::kVectors / 2; half > 0; half /= 2) {
    for (int i = 0; i < half; ++i) {
      mix.at[i] += mix.at[i + half];
    }
  }
  return mix.at[0];
}
inline float total(const KeyMix& mix) { return sum(folded(mix)); }

/// A color's closeness to a key is (1 - d² / kKeyReach²)^8: nearly a Gaussian of deviation 2.5.
constexpr float kKeyReach = 10;

/// A color this close to the keys, all told, belongs half to them and half to none.
constexpr float kHalfCloseness = 0.1F;

/// How much each bin belongs to each key, with the image's brightness scaled by `gain`.
/// Returns the number of bins.
inline int fill_memberships(const RegionPattern& keys, const BinTable& bins, float gain,
                            RegionScratch& scratch) {
  constexpr float kScale = kLightnessWeight / kKeyReach;
  float l[BinTable::kSize], a[BinTable::kSize], b[BinTable::kSize], chroma[BinTable::kSize];
  for (int i = 0; i < BinTable::kSize; i += kLanes) {
    const Colors colors = bin_colors(bins, i);
    store(l + i, ((colors.l + 16.0F) * gain - 16.0F) * kScale);
    store(a + i, colors.a * gain);
    store(b + i, colors.b * gain);
    store(chroma + i, colors.chroma * gain);
  }
  const KeyMix key_l = load_mix(keys.l) * kScale;
  float closeness[BinTable::kSize];
  int count = 0;
  for (; count < WindowMap::kEmpty && bins.shares[count] != 0; ++count) {
    KeyMix close;
    for (int v = 0, k = 0; v < KeyMix::kVectors; ++v, k += kLanes) {
      const Floats dl = key_l.at[v] - l[count], dc = load(keys.chroma + k) - chroma[count];
      const Floats da = load(keys.a + k) - a[count], db = load(keys.b + k) - b[count];
      const Floats square = dl * dl + dc * dc * load(keys.chroma_weight + k) +
                            (da * da + db * db) * load(keys.hue_weight + k);
      // The floor keeps the eighth power clear of subnormal numbers, which are slow.
      Floats power = max(load(keys.used + k) - square, splat(1e-3F));
      power *= power;
      power *= power;
      close.at[v] = power * power;
    }
    store_mix(scratch.memberships[count], close);
    closeness[count] = total(close);
  }
  for (int i = 0; i < count; ++i) {
    // Rounding to 1/4096 makes all sums over the windows exact, so no difference is negative.
    const auto round = [](Floats x) { return (x + 2048.0F) - 2048.0F; };
    const KeyMix close = load_mix(scratch.memberships[i]);
    store_mix(scratch.memberships[i], each(round, close * (1 / (closeness[i] + kHalfCloseness))));
  }
  for (int i = count; i < BinTable::kSize; ++i) {
    store_mix(scratch.memberships[i], KeyMix{});
  }
  return count;
}

struct MapSize {
  int columns, rows;
};

/// In blocks, and in range whatever the stored bytes are.
inline MapSize block_grid(const WindowMap& windows) {
  const int columns = max<int>(windows.columns, 1);
  return {columns, min(max<int>(windows.rows, 1), WindowMap::kMaxBlocks / columns)};
}

inline unsigned block_labels(const WindowMap& windows, int block) {
  const std::uint8_t* bytes = windows.blocks[block];
  return load<std::uint16_t>(bytes) | unsigned{bytes[2]} << 16;
}

/// Writes a byte for each window, row by row.
inline MapSize unpack_labels(const WindowMap& windows, std::uint8_t* labels) {
  const MapSize blocks = block_grid(windows);
  for (int y = 0; y < blocks.rows; ++y) {
    for (int x = 0; x < blocks.columns; ++x) {
      const unsigned four = block_labels(windows, y * blocks.columns + x);
      for (int i = 0; i < 4; ++i) {
        labels[(2 * y + i / 2) * 2 * blocks.columns + 2 * x + i % 2] = four >> (6 * i) & 63;
      }
    }
  }
  return {2 * blocks.columns, 2 * blocks.rows};
}

/// For each corner of a grid, the sum of the mixes above it and to its left.
class KeySums {
 public:
  /// mix_at(i) is the mix of the grid's cell i, counting row by row.
  template <class MixAt>
  KeySums(MapSize grid, RegionScratch& scratch, MixAt mix_at) : grid_(grid), sums_(scratch.sums) {
    const int stride = grid.columns + 1;
    auto* corner = scratch.sums;
    for (int x = 0; x < stride; ++x) {
      store_mix(*corner++, KeyMix{});
    }
    for (int y = 0, cell = 0; y < grid.rows; ++y) {
      KeyMix row{};
      store_mix(*corner++, row);
      for (int x = 0; x < grid.columns; ++x, ++corner) {
        row = row + mix_at(cell++);
        store_mix(*corner, row + load_mix(corner[-stride]));
      }
    }
  }

  MapSize grid() const { return grid_; }

  KeyMix in(const WindowBox& box) const {
    return (at(box.right, box.bottom) - at(box.left, box.bottom)) -
           (at(box.right, box.top) - at(box.left, box.top));
  }

  /// Calls visit(row, column, mix) for each part of the box, splitting the cells that it cuts.
  template <class Visit>
  void for_parts(const WindowBox& box, Visit visit) const {
    Cut xs[kPartsAcross + 1];
    for (int i = 0; i <= kPartsAcross; ++i) {
      xs[i] = cut(box.left, box.right, i);
    }
    KeyMix above[kPartsAcross] = {};
    for (int row = 0; row <= kPartsAcross; ++row) {
      const Cut y = cut(box.top, box.bottom, row);
      KeyMix left = between(xs[0], y);
      for (int column = 0; column < kPartsAcross; ++column) {
        const KeyMix right = between(xs[column + 1], y), strip = right - left;
        if (row > 0) {
          visit(
              row - 1, column,
              each([](Floats p, Floats q) { return max(p - q, Floats{}); }, strip, above[column]));
        }
        above[column] = strip;
        left = right;
      }
    }
  }

 private:
  struct Cut {
    int before, after;
    float fraction;
  };

  static Cut cut(int from, int to, int part) {
    const int position = from * kPartsAcross + (to - from) * part;
    return {position / kPartsAcross, (position + kPartsAcross - 1) / kPartsAcross,
            static_cast<float>(position % kPartsAcross) / kPartsAcross};
  }

  KeyMix at(std::ptrdiff_t x, std::ptrdiff_t y) const {
    return load_mix(sums_[y * (grid_.columns + 1) + x]);
  }

  KeyMix between(const Cut& x, const Cut& y) const {
    const auto along = [&](int row) {
      return at(x.before, row) + (at(x.after, row) - at(x.before, row)) * x.fraction;
    };
    const KeyMix upper = along(y.before);
    return y.before == y.after ? upper : upper + (along(y.after) - upper) * y.fraction;
  }

  MapSize grid_;
  const float (*sums_)[kKeys];
};

/// Over the windows in `scratch.labels`.
inline KeySums window_sums(MapSize grid, RegionScratch& scratch) {
  return {grid, scratch, [&](int i) { return load_mix(scratch.memberships[scratch.labels[i]]); }};
}

/// Over the blocks, each counting as the mean of its four windows.
inline KeySums block_sums(const WindowMap& windows, RegionScratch& scratch) {
  return {block_grid(windows), scratch, [&](int block) {
            const unsigned four = block_labels(windows, block);
            const auto window = [&](int i) {
              return load_mix(scratch.memberships[four >> (6 * i) & 63]);
            };
            return ((window(0) + window(1)) + (window(2) + window(3))) * 0.25F;
          }};
}

}  // namespace
}  // namespace colorhist::detail
