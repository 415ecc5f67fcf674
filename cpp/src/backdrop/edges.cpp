#include "backdrop/edges.hpp"

#include <algorithm>

#include "base/dispatch.hpp"
#include "kernels/subject.hpp"

namespace colorhist::detail {
namespace {

// Blends reach a part of an edge's strength beside it, and ripples a smaller part farther away.
constexpr int kBlendPart = 4, kRipplePart = 16;
constexpr std::uint8_t kMostBlend = 36;  // More could be a pale part beside a dark one.
constexpr std::ptrdiff_t kRippleStep = 2 * kEdgeReach;

// The largest of the values that lie up to `Reach` steps to either side.
template <std::ptrdiff_t Reach>
void spread(const std::uint8_t* from, std::ptrdiff_t step, std::ptrdiff_t count,
            std::uint8_t* __restrict to) {
  for (std::ptrdiff_t i = 0; i < count; ++i) {
    std::uint8_t most = 0;
    for (std::ptrdiff_t k = -Reach; k <= Reach; ++k) {
      most = std::max(most, from[i + k * step]);
    }
    to[i] = most;
  }
}

}  // namespace

Edges::Edges(const Thumbnail& picture, const Rect& area)
    : margin_(kRippleStep * picture.width),
      strengths_(picture.size() + 2 * margin_),
      ripples_(strengths_.size()) {
  const std::ptrdiff_t width = picture.width, size = width * picture.height;
  const std::ptrdiff_t count = area.right - area.left - 2;
  std::vector<std::int32_t> row(width + kPadding);
  for (std::ptrdiff_t y = area.top + 1; y + 1 < area.bottom; ++y) {
    const std::ptrdiff_t first = y * width + area.left + 1;
    kernels<SubjectKernels>().bends(&picture.pixels[first], width, count, row.data());
    std::copy_n(row.begin(), count, &strengths_[margin_ + first]);
  }
  std::vector<std::uint8_t> wide(strengths_.size());
  spread<kEdgeReach>(&strengths_[margin_], 1, size, &wide[margin_]);
  spread<kEdgeReach>(&wide[margin_], width, size, &strengths_[margin_]);
  spread<1>(&strengths_[margin_], kRippleStep, size, &wide[margin_]);
  spread<1>(&wide[margin_], kRippleStep * width, size, &ripples_[margin_]);
  std::transform(strengths_.begin(), strengths_.end(), ripples_.begin(), ripples_.begin(),
                 [](std::uint8_t beside, std::uint8_t around) {
                   return std::max<std::uint8_t>(
                       std::min<std::uint8_t>(beside / kBlendPart, kMostBlend),
                       around / kRipplePart);
                 });
}

}  // namespace colorhist::detail
