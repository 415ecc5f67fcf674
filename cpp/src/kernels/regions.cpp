#include "kernels/regions.hpp"

#include "kernels/key_presence.hpp"
#include "kernels/key_sums.hpp"

namespace colorhist::detail {
namespace {

/// How much of a score comes from comparing part by part. The rest ignores the arrangement, so
/// that a turned or bent object is still found.
constexpr float kLayoutWeight = 0.25F;

/// Few windows can match by chance, so a box of n windows loses about kSizePenalty / n.
constexpr float kSizePenalty = 0.4F;
constexpr int kLeastWindows = 12;

/// A box r times as wide for its height as the query loses about this times r + 1/r - 2.
constexpr float kAspectPenalty = 0.06F;

/// L + 16 may be scaled by up to this, which is about 0.7 stops, at a price for each unit of gain.
constexpr float kMostGain = 1.2F, kGainPenalty = 0.15F;

/// The side of each shape of box that a sweep tries, in blocks, were it square.
constexpr float kSides[RegionPattern::kShapes] = {2, 2.7F, 3.5F, 4.5F, 6, 7.7F, 10, 12.7F, 16, 256};

/// Bounds the time of a fit; photos need about five rounds.
constexpr int kMostRounds = 24;

inline float root(float x) { return Lanes<float>(sqrt(splat(x))).at[0]; }
inline int area_of(const WindowBox& box) { return (box.right - box.left) * (box.bottom - box.top); }

struct Candidate {
  float score;
  WindowBox box;
};

/// Scores the boxes of one image.
struct Scorer {
  const RegionPattern& pattern;
  KeySums sums;
  int cell_windows;  ///< How many windows a cell of `sums` covers.

  /// What divides the sum of sqrt(q * h) for a box. A query with holes matches a box that has other
  /// colors there, and a box with more of the keys than the query has gains nothing by it.
  float norm(const KeyMix& mix, int area) const {
    return root(pattern.mass * max(pattern.mass * static_cast<float>(area), total(mix)));
  }

  float prior(const WindowBox& box) const {
    const auto width = static_cast<float>(box.right - box.left);
    const auto height = static_cast<float>(box.bottom - box.top);
    const auto cells = static_cast<float>(sums.grid().columns * sums.grid().rows);
    const float stretch = width / (height * pattern.aspect);
    const float smallness = (1 / (width * height) - 1 / cells) / static_cast<float>(cell_windows);
    return (1 - kSizePenalty * smallness) / (1 + kAspectPenalty * (stretch + 1 / stretch - 2));
  }

  /// The score of a box, or 0 if it cannot pass `to_beat`.
  float score(const WindowBox& box, float to_beat) const {
    const KeyMix mix = sums.in(box);
    const float scale = prior(box) / norm(mix, area_of(box));
    // Splitting two mixes into parts can only lower their coefficient.
    const float whole = total(roots(mix) * load_mix(pattern.whole)) * scale;
    if (!(whole > to_beat)) {
      return 0;
    }
    KeyMix straight{}, mirrored{};
    sums.for_parts(box, [&](int row, int column, const KeyMix& part) {
      const KeyMix found = roots(part);
      straight = straight + found * load_mix(pattern.parts[row * kPartsAcross + column]);
      mirrored = mirrored + found * load_mix(pattern.parts[(row + 1) * kPartsAcross - 1 - column]);
    });
    const float layout = max(total(straight), total(mirrored)) * scale;
    return whole + kLayoutWeight * (layout - whole);
  }

  /// The place on a lattice where a box of this size has the best mix. For blocks only.
  WindowBox best_place(int width, int height) const {
    const KeyMix query = load_mix(pattern.whole);
    const int last_x = sums.grid().columns - width, last_y = sums.grid().rows - height;
    const int step_x = (width + 3) / 4, step_y = (height + 3) / 4;
    // Summing the lanes in a loop of its own shortens the chains that the CPU has to overlap.
    Floats products[WindowMap::kMaxBlocks], masses[WindowMap::kMaxBlocks];
    std::uint32_t places[WindowMap::kMaxBlocks];
    int count = 0;
    for (int y = 0; y < last_y + step_y; y += step_y) {
      const int top = min(y, last_y);
      for (int x = 0; x < last_x + step_x; x += step_x, ++count) {
        const int left = min(x, last_x);
        const KeyMix mix = sums.in({left, top, left + width, top + height});
        products[count] = folded(roots(mix) * query);
        masses[count] = folded(mix);
        places[count] = top << 16 | left;
      }
    }
    // A score's bits above those of its place: one maximum finds both, with no branch.
    const float least_mass = pattern.mass * static_cast<float>(width * height);
    std::uint64_t best = 0;
    for (int i = 0; i < count; ++i) {
      const float product = sum(products[i]);
      const float square = product * product / max(sum(masses[i]), least_mass);
      best = max(best, std::uint64_t{bits_as<std::uint32_t>(square)} << 32 | places[i]);
    }
    const auto left = static_cast<int>(best & 0xFFFF), top = static_cast<int>(best >> 16 & 0xFFFF);
    return {left, top, left + width, top + height};
  }

  /// The best of the best places of the query's shapes.
  Candidate sweep() const {
    const MapSize grid = sums.grid();
    Candidate best{0, {0, 0, grid.columns, grid.rows}};
    MapSize previous{0, 0};
    for (const RegionPattern::Shape& shape : pattern.shapes) {
      const MapSize size{min(shape.columns, grid.columns), min(shape.rows, grid.rows)};
      if (size.columns != previous.columns || size.rows != previous.rows) {
        try_box(best_place(size.columns, size.rows), best);
      }
      previous = size;
    }
    return best;
  }

  bool try_box(const WindowBox& box, Candidate& best) const {
    const float found = score(box, best.score);
    if (!(found > best.score)) {
      return false;
    }
    best = {found, box};
    return true;
  }

  bool allows(const WindowBox& box) const {
    return box.left >= 0 && box.top >= 0 && box.right <= sums.grid().columns &&
           box.bottom <= sums.grid().rows && box.right > box.left && area_of(box) >= kLeastWindows;
  }

  /// Moves the box, or one edge of it, a window at a time for as long as that helps.
  Candidate climb(const WindowBox& start) const {
    constexpr WindowBox kMoves[] = {{1, 0, 1, 0}, {0, 1, 0, 1}, {1, 0, 0, 0},
                                    {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}};
    constexpr int kMoveCount = sizeof kMoves / sizeof kMoves[0];
    Candidate best{score(start, 0), start};
    const auto step = [&](const WindowBox& move, int sign) {
      const WindowBox box{best.box.left + sign * move.left, best.box.top + sign * move.top,
                          best.box.right + sign * move.right, best.box.bottom + sign * move.bottom};
      return allows(box) && try_box(box, best);
    };
    for (int i = 0, idle = 0; i < kMostRounds * kMoveCount && idle < kMoveCount; ++i) {
      const WindowBox& move = kMoves[i % kMoveCount];
      idle = step(move, -1) || step(move, 1) ? 0 : idle + 1;
    }
    return best;
  }
};

/// The mean of L + 16 over the windows of a box, leaving out colors that the query lacks.
float brightness(const BinTable& bins, const RegionScratch& scratch, MapSize grid,
                 const WindowBox& box) {
  int counts[BinTable::kSize] = {};
  for (int y = box.top; y < box.bottom; ++y) {
    for (int x = box.left; x < box.right; ++x) {
      ++counts[scratch.labels[y * grid.columns + x]];
    }
  }
  float sum = 0, weights = 0;
  for (int i = 0; i < BinTable::kSize; ++i) {
    const float weight = static_cast<float>(counts[i]) * total(load_mix(scratch.memberships[i]));
    sum += weight * static_cast<float>(bins.colors[i] & 255);
    weights += weight;
  }
  return 16 + sum / (max(weights, 1e-6F) * BinTable::kLightnessSteps);
}

/// The box around the windows that are not transparent.
WindowBox visible_box(const RegionScratch& scratch, MapSize grid) {
  WindowBox box{grid.columns, grid.rows, 0, 0};
  for (int y = 0; y < grid.rows; ++y) {
    for (int x = 0; x < grid.columns; ++x) {
      if (scratch.labels[y * grid.columns + x] != WindowMap::kEmpty) {
        box = {min(box.left, x), min(box.top, y), max(box.right, x + 1), max(box.bottom, y + 1)};
      }
    }
  }
  return box.right > 0 ? box : WindowBox{0, 0, grid.columns, grid.rows};
}

/// CIE94, with each key's own chroma in place of the mean of two.
void weigh_keys(RegionPattern& pattern) {
  for (int k = 0; k < kKeys; k += kLanes) {
    const Floats chroma = with_chroma(Floats{}, load(pattern.a + k), load(pattern.b + k)).chroma;
    const Floats sc = (1.0F + static_cast<float>(kChromaWeight) * chroma) * kKeyReach;
    const Floats sh = (1.0F + static_cast<float>(kHueWeight) * chroma) * kKeyReach;
    store(pattern.chroma + k, chroma);
    store(pattern.hue_weight + k, 1.0F / (sh * sh));
    store(pattern.chroma_weight + k, 1.0F / (sc * sc) - 1.0F / (sh * sh));
  }
}

void learn_pattern(const BinTable& bins, const WindowMap& windows, RegionScratch& scratch,
                   RegionPattern& pattern) {
  weigh_keys(pattern);
  fill_memberships(pattern, bins, 1, scratch);
  const MapSize grid = unpack_labels(windows, scratch.labels);
  const KeySums sums = window_sums(grid, scratch);
  const WindowBox box = visible_box(scratch, grid);
  const float per_window = 1 / static_cast<float>(area_of(box));
  pattern.mass = total(sums.in(box)) * per_window;
  store_mix(pattern.whole, roots(sums.in(box) * per_window));
  sums.for_parts(box, [&](int row, int column, const KeyMix& part) {
    store_mix(pattern.parts[row * kPartsAcross + column], roots(part * per_window));
  });
  pattern.brightness = brightness(bins, scratch, grid, box);
  pattern.aspect =
      static_cast<float>(box.right - box.left) / static_cast<float>(box.bottom - box.top);
  const auto blocks = [](float side) { return max(static_cast<int>(2 * side + 1) / 2, 1); };
  for (int i = 0; i < RegionPattern::kShapes; ++i) {
    pattern.shapes[i] = {blocks(kSides[i] * root(pattern.aspect)),
                         blocks(kSides[i] / root(pattern.aspect))};
  }
}

/// The mix of the whole image, from 0 to kFullShare. Leaves the memberships in `scratch`.
KeyMix image_mix(const RegionPattern& pattern, const BinTable& bins, RegionScratch& scratch) {
  const int count = fill_memberships(pattern, bins, 1, scratch);
  KeyMix mix{};
  for (int i = 0; i < count; ++i) {
    mix = mix + load_mix(scratch.memberships[i]) * static_cast<float>(bins.shares[i]);
  }
  return mix;
}

/// In blocks. The score is 0 if the image has none of the keys.
Candidate sweep_blocks(const RegionPattern& pattern, const BinTable& bins, const WindowMap& windows,
                       RegionScratch& scratch) {
  if (total(image_mix(pattern, bins, scratch)) == 0) {
    return {};
  }
  return Scorer{pattern, block_sums(windows, scratch), 4}.sweep();
}

float sweep_score(const RegionPattern& pattern, const BinTable& bins, const WindowMap& windows,
                  RegionScratch& scratch) {
  return sweep_blocks(pattern, bins, windows, scratch).score;
}

RegionFit fit_box(const RegionPattern& pattern, const BinTable& bins, const WindowMap& windows,
                  RegionScratch& scratch) {
  const auto [swept, blocks] = sweep_blocks(pattern, bins, windows, scratch);
  if (swept == 0) {
    return {0, {0, 0, 1, 1}, 1, 1};
  }
  const MapSize grid = unpack_labels(windows, scratch.labels);
  const Scorer scorer{pattern, window_sums(grid, scratch), 1};
  Candidate best =
      scorer.climb({2 * blocks.left, 2 * blocks.top, 2 * blocks.right, 2 * blocks.bottom});
  scorer.try_box({0, 0, grid.columns, grid.rows}, best);

  const float ratio = pattern.brightness / brightness(bins, scratch, grid, best.box);
  const float gain = min(max(ratio, 1 / kMostGain), kMostGain);
  const float change = max(gain, 1 / gain) - 1;
  if (change > 0.01F) {
    fill_memberships(pattern, bins, gain, scratch);
    Candidate relit = Scorer{pattern, window_sums(grid, scratch), 1}.climb(best.box);
    relit.score *= 1 - kGainPenalty * change;
    best = relit.score > best.score ? relit : best;
  }
  return {min(best.score, 1.0F), best.box, grid.columns, grid.rows};
}

}  // namespace

const RegionKernels RegionKernels::COLORHIST_LEVEL = {learn_pattern, key_reach,   tabulate_keys,
                                                      key_presence,  sweep_score, fit_box};

}  // namespace colorhist::detail
