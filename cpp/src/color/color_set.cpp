#include "color/color_set.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include "base/dispatch.hpp"
#include "kernels/proximity.hpp"

namespace colorhist::detail {
namespace {

// CIE94 tells vivid colors apart less, so orders measure their a and b by this factor.
double chroma_scale(const Lab& color) {
  return 1 / (1 + 0.009 * (std::abs(color.a) + std::abs(color.b)));
}

}  // namespace

ColorSet::ColorSet(std::size_t capacity) {
  const std::size_t padded = round_up(capacity, kGroup), groups = padded / kGroup;
  storage_ = Aligned<float>(5 * padded + 9 * groups + kPadding);
  float* next = storage_.data();
  const auto take = [&next](std::size_t count) { return std::exchange(next, next + count); };
  planes_ = {take(padded), take(padded), take(padded), take(padded), take(padded), 0};
  boxes_ = {{take(groups), take(groups), take(groups), take(groups)},
            {take(groups), take(groups), take(groups), take(groups)},
            take(groups)};
}

ColorSet::ColorSet(const std::vector<Lab>& colors) : ColorSet(colors.size()) {
  for (std::size_t i = 0; i < colors.size(); ++i) {
    set(i, colors[i]);
  }
  prepare(colors.size());
}

ColorSet::ColorSet(const std::vector<Lab>& colors, const std::vector<std::uint32_t>& order)
    : ColorSet(order.size()) {
  for (std::size_t i = 0; i < order.size(); ++i) {
    set(i, colors[order[i]]);
  }
  prepare(order.size());
}

void ColorSet::prepare(std::size_t size) {
  planes_.size = size;
  kernels<ProximityKernels>().prepare(planes_, boxes_);
}

void Nearest::find(const ColorSet& points, const ColorSet& centers, const Execution& execution) {
  labels.resize(points.padded_size());
  squares.resize(points.padded_size());
  scratch.resize(centers.padded_size());
  in_steps(points, centers.size(), execution, [&](std::size_t first, std::size_t last) {
    kernels<ProximityKernels>().nearest(points.planes(), points.boxes(), first, last,
                                        centers.planes(), scratch.data(), labels.data(),
                                        squares.data());
  });
}

std::vector<std::uint32_t> spatial_order(const std::vector<Lab>& colors) {
  // A counting sort along a Z curve, on a grid with a few times more cells than there are colors.
  constexpr int kMaxBits = 6, kSide = 1 << kMaxBits;
  static constexpr auto kSpread = [] {
    std::array<std::uint32_t, kSide> spread{};
    for (std::uint32_t i = 1; i < kSide; ++i) {
      spread[i] = spread[i >> 1] << 3 | (i & 1);
    }
    return spread;
  }();
  int bits = 1;
  while (bits < kMaxBits && std::size_t{1} << 3 * bits < colors.size()) {
    ++bits;
  }
  const auto place = [](double x) {
    return kSpread[std::clamp(static_cast<int>(x), 0, kSide - 1)];
  };
  std::vector<std::uint32_t> keys(colors.size()), starts((std::size_t{1} << 3 * bits) + 1);
  for (std::size_t i = 0; i < colors.size(); ++i) {
    const Lab& color = colors[i];
    const double scale = 0.6 * chroma_scale(color);
    const std::uint32_t key =
        place(color.l * 0.63) << 2 | place(32 + color.b * scale) << 1 | place(32 + color.a * scale);
    keys[i] = key >> 3 * (kMaxBits - bits);
    ++starts[keys[i] + 1];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<std::uint32_t> order(colors.size());
  for (std::uint32_t i = 0; i < colors.size(); ++i) {
    order[starts[keys[i]]++] = i;
  }
  return order;
}

std::vector<std::uint32_t> tight_order(const std::vector<Lab>& colors) {
  // The leaves of a k-d tree whose every cut falls between two groups.
  struct Item {
    std::array<float, 3> at;
    std::uint32_t position;
  };
  std::vector<Item> items(colors.size());
  for (std::uint32_t i = 0; i < colors.size(); ++i) {
    const double scale = chroma_scale(colors[i]);
    items[i] = {{static_cast<float>(colors[i].l), static_cast<float>(colors[i].a * scale),
                 static_cast<float>(colors[i].b * scale)},
                i};
  }
  std::vector<std::pair<Item*, Item*>> pending{{items.data(), items.data() + items.size()}};
  while (!pending.empty()) {
    const auto [first, last] = pending.back();
    pending.pop_back();
    const auto size = static_cast<std::size_t>(last - first);
    if (size <= kGroup) {
      continue;
    }
    std::array<float, 3> low = first->at, high = low;
    for (const Item* item = first; item != last; ++item) {
      for (std::size_t k = 0; k < 3; ++k) {
        low[k] = std::min(low[k], item->at[k]);
        high[k] = std::max(high[k], item->at[k]);
      }
    }
    std::transform(high.begin(), high.end(), low.begin(), high.begin(), std::minus<>());
    const auto axis = std::max_element(high.begin(), high.end()) - high.begin();
    Item* middle = first + round_up(size / 2, kGroup);
    std::nth_element(first, middle, last,
                     [axis](const Item& p, const Item& q) { return p.at[axis] < q.at[axis]; });
    pending.insert(pending.end(), {{first, middle}, {middle, last}});
  }
  std::vector<std::uint32_t> order(items.size());
  std::transform(items.begin(), items.end(), order.begin(),
                 [](const Item& item) { return item.position; });
  return order;
}

std::vector<std::uint32_t> spatial_order(const std::vector<Lab>& colors,
                                         const std::vector<double>& weights) {
  std::vector<std::uint32_t> order = spatial_order(colors);
  order.erase(
      std::remove_if(order.begin(), order.end(), [&](std::uint32_t i) { return weights[i] == 0; }),
      order.end());
  return order;
}

}  // namespace colorhist::detail
