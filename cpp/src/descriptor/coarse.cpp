// Rings of chroma are cut into sectors of hue and slabs of lightness, most finely where photos have
// their colors. Bins are placed by integer arithmetic, so every platform agrees.
#include "descriptor/coarse.hpp"

#include <algorithm>
#include <cmath>

namespace colorhist::detail {
namespace {

struct Direction {
  int a, b;
};

struct Ring {
  int most_chroma;
  int sectors;
  Direction starts[8];  ///< Of the sectors, counterclockwise. Each is under a half turn wide.
  int slabs;
  int ends[8];  ///< Of the slabs, as stored lightness.
};

constexpr Ring kRings[] = {
    {7, 1, {{1, 0}}, 7, {30, 70, 110, 150, 185, 220, 256}},
    {20, 5, {{3, 1}, {1, 3}, {-1, 2}, {-3, -1}, {2, -3}}, 4, {70, 125, 180, 256}},
    {42, 7, {{4, 1}, {1, 2}, {0, 1}, {-3, 5}, {-3, -1}, {0, -1}, {2, -3}}, 3, {95, 160, 256}},
    {static_cast<int>(kMostChroma),
     8,
     {{4, 1}, {5, 6}, {1, 4}, {-1, 4}, {-3, -1}, {1, -4}, {3, -4}, {2, -1}},
     2,
     {140, 256}},
};

constexpr int count_cells() {
  int cells = 0;
  for (const Ring& ring : kRings) {
    cells += ring.sectors * ring.slabs;
  }
  return cells;
}
static_assert(count_cells() == CoarseShares::kCells);

int cell_of(int lightness, int a, int b) {
  const Ring* ring = kRings;
  int first = 0;
  for (; a * a + b * b > ring->most_chroma * ring->most_chroma; ++ring) {
    first += ring->sectors * ring->slabs;
  }
  const auto is_past = [&](int sector) {
    return ring->starts[sector].a * b >= ring->starts[sector].b * a;
  };
  int sector = 0;
  while (sector + 1 < ring->sectors && (!is_past(sector) || is_past(sector + 1))) {
    ++sector;
  }
  const auto slab = std::upper_bound(ring->ends, ring->ends + ring->slabs, lightness) - ring->ends;
  return first + sector * ring->slabs + static_cast<int>(slab);
}

std::array<ColorBox, CoarseShares::kCells> make_cells() {
  std::array<ColorBox, CoarseShares::kCells> cells{};
  std::size_t cell = 0;
  Span chroma{0, 0};
  for (const Ring& ring : kRings) {
    chroma = {chroma.high, static_cast<double>(ring.most_chroma)};
    for (int sector = 0; sector < ring.sectors; ++sector) {
      const Direction from = ring.starts[sector], to = ring.starts[(sector + 1) % ring.sectors];
      const double start = std::atan2(from.b, from.a), end = std::atan2(to.b, to.a);
      const double half_width = (end - start) / 2 + (end > start ? 0 : kPi);
      Span l{0, 0};
      for (int slab = 0; slab < ring.slabs; ++slab) {
        l = {l.high, ring.ends[slab] / double{BinTable::kLightnessSteps}};
        cells[cell++] = {l, chroma, start + half_width, half_width};
      }
    }
  }
  return cells;
}

}  // namespace

CoarseShares make_coarse(const BinTable& bins) {
  int sums[CoarseShares::kCells] = {};
  for (int bin = 0; bin < BinTable::kSize; ++bin) {
    const auto byte = [&](int i) { return static_cast<int>(bins.colors[bin] >> 8 * i & 255); };
    sums[cell_of(byte(0), byte(1) - 128, byte(2) - 128)] += bins.shares[bin];
  }
  CoarseShares coarse{};
  std::transform(std::begin(sums), std::end(sums), coarse.of, [](int sum) {
    return static_cast<std::uint8_t>(
        std::min((sum + CoarseShares::kUnit - 1) / CoarseShares::kUnit, 255));
  });
  return coarse;
}

const std::array<ColorBox, CoarseShares::kCells>& coarse_cells() {
  static const auto cells = make_cells();
  return cells;
}

}  // namespace colorhist::detail
