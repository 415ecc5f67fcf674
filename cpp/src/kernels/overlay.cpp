// Sums run down the columns first and then along one row, so their order is the same at any width.
#include "kernels/overlay.hpp"

#include "kernels/levels.hpp"
#include "kernels/simd/vectors.hpp"

namespace colorhist::detail {
namespace {

constexpr int kCoarse = kCoarseSide, kCornerSteps = 4;

// Relief of less than this, in squared levels, is mostly rounding, and is not amplified further.
constexpr float kFaintRelief = 0.5F;
// A cell whose reliefs differ by the root of this counts half: it may be under a caption.
constexpr float kOutlier = 1.0F;

template <int Side>
void repeat_edge_rows(Plane<Side>& plane) {
  std::memcpy(plane.before, plane.at, sizeof plane.before);
  std::memcpy(plane.after, plane.at + Side * (Side - 1), sizeof plane.after);
}

// The cells from `i` on, which may lie in the rows before and after.
template <int Side>
Floats cells(const Plane<Side>& plane, int i) {
  return load<Floats>(reinterpret_cast<const char*>(&plane) + sizeof(float) * (Side + i));
}

// The neighbors along the row, for a vector that starts at column `x`. An edge is its own.
template <int Side>
Floats left_of(const Plane<Side>& plane, int row, int x) {
  return lane_numbers() + x == 0 ? cells(plane, row + x) : cells(plane, row + x - 1);
}
template <int Side>
Floats right_of(const Plane<Side>& plane, int row, int x) {
  return lane_numbers() + x == Side - 1 ? cells(plane, row + x) : cells(plane, row + x + 1);
}

// Calls visit(index of the row's first cell, column) for each vector of a plane.
template <int Side, class Visit>
inline COLORHIST_INLINE void each_vector(Visit visit) {
  for (int row = 0; row < Side * Side; row += Side) {
    COLORHIST_UNROLL
    for (int x = 0; x < Side; x += kLanes) {
      visit(row, x);
    }
  }
}

// With three taps along each axis. `from` needs its edge rows; `to` may be the same, and gets them.
template <int Side>
void blur(const Plane<Side>& from, float across, float down, Plane<Side>& to) {
  Plane<Side> half;
  half.before[Side - 1] = half.after[0] = 0;
  each_vector<Side>([&](int row, int x) {
    const int i = row + x;
    store(half.at + i, cells(from, i) * (1 - down) +
                           (cells(from, i - Side) + cells(from, i + Side)) * (down / 2));
  });
  each_vector<Side>([&](int row, int x) {
    store(to.at + row + x, cells(half, row + x) * (1 - across) +
                               (left_of(half, row, x) + right_of(half, row, x)) * (across / 2));
  });
  repeat_edge_rows(to);
}

// Takes out brightness and contrast, however they vary over the picture.
void to_relief(Plane<kCoarse>& plane) {
  constexpr float kBox = 2.0F / 3;
  Plane<kCoarse> around;
  repeat_edge_rows(plane);
  blur(plane, kBox, kBox, around);
  blur(around, kBox, kBox, around);
  for (int i = 0; i < kCoarse * kCoarse; i += kLanes) {
    const Floats detail = cells(plane, i) - cells(around, i);
    store(plane.at + i, detail);
    store(around.at + i, detail * detail);
  }
  repeat_edge_rows(around);
  blur(around, kBox, kBox, around);
  for (int i = 0; i < kCoarse * kCoarse; i += kLanes) {
    store(plane.at + i, cells(plane, i) / sqrt(cells(around, i) + kFaintRelief));
  }
}

void to_corners(const Plane<kSide>& plane, Corners& corners) {
  const auto byte = [](Floats level) {
    return bits_as<Uints>(convert<Ints>(level * float{kCornerSteps} + 0.5F));
  };
  // The last column is never to the left of a sample, nor the last row above one.
  for (int i = 0; i < kSide * (kSide - 1); i += kLanes) {
    store(corners.of + i, byte(cells(plane, i)) | byte(cells(plane, i + 1)) << 8 |
                              byte(cells(plane, i + kSide)) << 16 |
                              byte(cells(plane, i + kSide + 1)) << 24);
  }
}

void prepare_outer(const Miniature& miniature, OuterPicture& picture) {
  Plane<kSide> plane;
  unpack_levels(miniature, plane.at);
  repeat_edge_rows(plane);
  to_corners(plane, picture.sharp);
  blur(plane, 0.5F, 0.5F, plane);
  to_corners(plane, picture.soft);
}

void prepare_inner(const Miniature& __restrict miniature, InnerPicture& __restrict picture) {
  unpack_levels(miniature, picture.levels.at);
  repeat_edge_rows(picture.levels);
  Plane<kSide> soft;
  blur(picture.levels, 0.5F, 0.5F, soft);
  Plane<kCoarse>& relief = picture.relief;
  for (int y = 0; y < kCoarse; ++y) {
    for (int x = 0; x < kCoarse; ++x) {
      const float* four = soft.at + 2 * y * kSide + 2 * x;
      relief.at[y * kCoarse + x] = (four[0] + four[kSide] + (four[1] + four[kSide + 1])) / 4;
    }
  }
  to_relief(relief);
  repeat_edge_rows(relief);
  constexpr float kPerSide = kCoarse / 2.0F;
  each_vector<kCoarse>([&](int row, int x) {
    const int i = row + x;
    store(picture.slopes[0].at + i,
          (right_of(relief, row, x) - left_of(relief, row, x)) * kPerSide);
    store(picture.slopes[1].at + i,
          (cells(relief, i + kCoarse) - cells(relief, i - kCoarse)) * kPerSide);
  });
}

template <int Side, class T>
T middle_of(T cell) {
  return (cell + 0.5F) * (1.0F / Side) - 0.5F;
}

// The outer picture at the middle of each inner cell, and 1 where that lies within it.
template <int Side>
void sample(const Corners& corners, const Pose& given, Plane<Side>& levels, Plane<Side>& within) {
  constexpr float kLast = kSide - 1.001F, kSlack = 0.3F;
  const Pose pose = given;
  Plane<Side> parts[2];
  alignas(64) std::uint32_t picked[Side * Side];
  each_vector<Side>([&](int row, int column) {
    const Floats x = middle_of<Side>(convert<Floats>(lane_numbers() + column));
    const float y = middle_of<Side>(static_cast<float>(row) * (1.0F / Side));
    Ints index{};
    Floats beyond{};
    COLORHIST_UNROLL
    for (int axis = 0; axis < 2; ++axis) {
      const float* of = pose.of[axis];
      const Floats place = x * (of[0] * kSide) + ((y * of[1] + of[2] + 0.5F) * kSide - 0.5F);
      const Floats kept = min(max(place, Floats{}), splat(kLast));
      const auto whole = convert<Ints>(kept);
      store(parts[axis].at + row + column, kept - convert<Floats>(whole));
      index += axis == 0 ? whole : whole * kSide;
      beyond = max(beyond, abs(place - kept));
    }
    store(picked + row + column, index);
    store(within.at + row + column, beyond < kSlack ? splat(1.0F) : Floats{});
  });
  for (std::uint32_t& cell : picked) {
    cell = corners.of[pinned(cell)];
  }
  for (int i = 0; i < Side * Side; i += kLanes) {
    const auto corner = [&](int k) { return convert<Floats>(channel(load(picked + i), k)); };
    const Floats top = corner(0) + (corner(1) - corner(0)) * cells(parts[0], i);
    const Floats bottom = corner(2) + (corner(3) - corner(2)) * cells(parts[0], i);
    store(levels.at + i, (top + (bottom - top) * cells(parts[1], i)) * (1.0F / kCornerSteps));
  }
}

// For each column, the sums of a value times 1, y and y².
struct Moments {
  Floats of[3];

  void add(Floats value, float y, int powers) {
    for (int power = 0; power < powers; ++power, value *= y) {
      of[power] += value;
    }
  }
};

void misfit(const Corners& outer, const InnerPicture& inner, const Pose& pose, Misfit& result) {
  Plane<kCoarse> relief, within;
  sample(outer, pose, relief, within);
  to_relief(relief);

  // Products of slopes (xx, xy, yy), of slopes and errors (x, y), and then the plain sums.
  constexpr int kSums = 24, kPlain = 19;
  alignas(64) float columns[kCoarse][kSums] = {};
  for (int x = 0; x < kCoarse; x += kLanes) {
    Moments moments[5] = {};
    Floats plain[4] = {};
    for (int row = 0; row < kCoarse; ++row) {
      const int i = row * kCoarse + x;
      const float y = middle_of<kCoarse>(static_cast<float>(row));
      const Floats seen = cells(within, i), theirs = cells(relief, i), own = cells(inner.relief, i);
      const Floats error = theirs - own, weight = seen / (error * error + kOutlier);
      const Floats across = cells(inner.slopes[0], i), down = cells(inner.slopes[1], i);
      moments[0].add(weight * across * across, y, 3);
      moments[1].add(weight * across * down, y, 3);
      moments[2].add(weight * down * down, y, 3);
      moments[3].add(weight * across * error, y, 2);
      moments[4].add(weight * down * error, y, 2);
      plain[0] += seen * own * theirs;
      plain[1] += seen * own * own;
      plain[2] += seen * theirs * theirs;
      plain[3] += seen;
    }
    for (int k = 0; k < kPlain; ++k) {
      const Lanes<float> lanes(k < 15 ? moments[k / 3].of[k % 3] : plain[k - 15]);
      for (int lane = 0; lane < kLanes; ++lane) {
        columns[x + lane][k] = lanes.at[lane];
      }
    }
  }
  float sums[3][kSums] = {};  // By the power of x.
  for (int column = 0; column < kCoarse; ++column) {
    const float x = middle_of<kCoarse>(static_cast<float>(column));
    for (int k = 0; k < kSums; ++k) {
      sums[0][k] += columns[column][k];
      sums[1][k] += columns[column][k] * x;
      sums[2][k] += columns[column][k] * (x * x);
    }
  }
  const auto has = [](int term, int axis) { return term % 3 == axis ? 1 : 0; };
  COLORHIST_UNROLL
  for (int i = 0; i < 6; ++i) {
    COLORHIST_UNROLL
    for (int j = 0; j < 6; ++j) {
      result.products[i][j] =
          sums[has(i, 0) + has(j, 0)][3 * (i / 3 + j / 3) + has(i, 1) + has(j, 1)];
    }
    result.errors[i] = sums[has(i, 0)][9 + 3 * (i / 3) + has(i, 1)];
  }
  const float* plain = sums[0] + 15;
  result.correlation = plain[0] / Lanes<float>(sqrt(splat(plain[1] * plain[2] + 1))).at[0];
  result.covered = plain[3] / (kCoarse * kCoarse);
}

// Slopes across and down are kept apart, and the third kind is the twist that neither lines of
// text nor the edges of boxes have. Such things match in one kind at most.
constexpr int kKinds = 3, kTileSide = 4, kTilesAcross = kSide / kTileSide;

// For each kind, in squared levels: the rounding in a tile, and the detail at which it counts half.
constexpr float kNoise[kKinds] = {1, 1, 0.3F}, kFaintDetail[kKinds] = {8, 8, 2};
// A tile whose correlation is this far below 1 agrees by about half. Any two edges correlate well,
// so it takes more where the slopes all run one way than where they run every way.
constexpr float kEdgeTolerance = 0.04F, kTextureTolerance = 0.26F;

// For each kind, the squares in each picture and the products; then the inner slopes' product.
constexpr int kCrossed = 3 * kKinds, kTileSums = kCrossed + 1;
constexpr int kTiles = kTilesAcross * kTilesAcross;
static_assert(Detail::kMost == kKinds * kTiles);

struct Kinds {
  Floats of[kKinds];
};

// Around cell `i`. What is read past the end of a row must be weighed by 0.
inline COLORHIST_INLINE Kinds detail_at(const Plane<kSide>& plane, int i) {
  const auto at = [&](int x, int y) { return cells(plane, i + y * kSide + x); };
  const Floats falling = at(1, 1) - at(0, 0), rising = at(1, 0) - at(0, 1);
  return {{(falling + rising) * 0.5F, (falling - rising) * 0.5F,
           (at(1, 1) + at(-1, -1) - (at(1, -1) + at(-1, 1))) * 0.25F}};
}

void sum_tiles(const Plane<kSide>& own, const Plane<kSide>& theirs, const Plane<kSide>& within,
               float (*tiles)[kTiles]) {
  alignas(64) float columns[kTileSums][kTiles * kTileSide];
  for (int band = 0; band < kTilesAcross; ++band) {
    for (int x = 0; x < kSide; x += kLanes) {
      const Ints column = lane_numbers() + x;
      const Floats inside = min(column, kSide - 1 - column) > 0 ? splat(1.0F) : Floats{};
      Floats sums[kTileSums] = {};
      for (int y = max(band * kTileSide, 1); y < min((band + 1) * kTileSide, kSide - 1); ++y) {
        const int i = y * kSide + x;
        const Floats seen = inside * cells(within, i - kSide - 1) * cells(within, i + kSide + 1);
        const Kinds first = detail_at(own, i), second = detail_at(theirs, i);
        COLORHIST_UNROLL
        for (int kind = 0; kind < kKinds; ++kind) {
          const Floats a = first.of[kind] * seen, b = second.of[kind] * seen;
          sums[3 * kind] += a * a;
          sums[3 * kind + 1] += b * b;
          sums[3 * kind + 2] += a * b;
        }
        sums[kCrossed] += first.of[0] * seen * first.of[1];
      }
      COLORHIST_UNROLL
      for (int k = 0; k < kTileSums; ++k) {
        store(columns[k] + band * kSide + x, sums[k]);
      }
    }
  }
  for (int k = 0; k < kTileSums; ++k) {
    for (int tile = 0; tile < kTiles; ++tile) {
      const float* four = columns[k] + tile * kTileSide;
      tiles[k][tile] = four[0] + four[1] + (four[2] + four[3]);
    }
  }
}

Detail compare(const Corners& outer, const InnerPicture& inner, const Pose& pose,
               const float* variances) {
  Plane<kSide> theirs, own, within;
  sample(outer, pose, theirs, within);
  blur(inner.levels, variances[0], variances[1], own);
  repeat_edge_rows(theirs);
  repeat_edge_rows(within);
  alignas(64) float tiles[kTileSums][kTiles];
  sum_tiles(own, theirs, within, tiles);

  Detail detail{};
  for (int first = 0; first < kTiles; first += kLanes) {
    const auto of = [&](int k) { return load(tiles[k] + first); };
    const Floats slopes = of(0) + of(3) + kFaintDetail[0];
    const Floats isotropy = (of(0) * of(3) - of(kCrossed) * of(kCrossed)) * 4 / (slopes * slopes);
    const Floats tolerance = isotropy * (kTextureTolerance - kEdgeTolerance) + kEdgeTolerance;
    Floats all{}, agreeing{};
    for (int kind = 0; kind < kKinds; ++kind) {
      const Floats a = of(3 * kind), b = of(3 * kind + 1), most = max(a, b);
      const float noise = kNoise[kind];
      const Floats raw = (of(3 * kind + 2) + noise) / sqrt((a + noise) * (b + noise));
      const Floats correlation = min(max(raw, Floats{}), splat(1.0F));
      const Floats weight = most / (most + kFaintDetail[kind]);
      all += weight;
      agreeing += weight * correlation * tolerance / (1 - correlation + tolerance);
    }
    const Lanes<float> weights(all), parts(agreeing);
    for (int lane = 0; lane < kLanes; ++lane) {
      detail.all += weights.at[lane];
      detail.agreeing += parts.at[lane];
    }
  }
  return detail;
}

constexpr OverlayKernels kKernels = {prepare_outer, prepare_inner, misfit, compare};

}  // namespace

const OverlayKernels OverlayKernels::COLORHIST_LEVEL = kKernels;

}  // namespace colorhist::detail
