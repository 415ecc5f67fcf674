#include "descriptor/trim.hpp"

#include <algorithm>
#include <vector>

#include "base/dispatch.hpp"

namespace colorhist::detail {
namespace {

// A line is flat if its range is at most this share of the widest line's.
constexpr double kFlatRange = 1.0 / 18;
// From this length on, the pixel at either end of a block is taken for a blend with its margin.
constexpr std::ptrdiff_t kLengthWithRim = 48;
constexpr int kMostCuts = 8, kMostMargins = 3;

// A block is the photo on a page if it has these shares of the page and of all its blocks, is this
// many times the size of the next, and is gently shaded at this share of its pixels. Text and
// drawings are not: they are flat, or change abruptly.
constexpr double kShareOfPage = 0.06, kShareOfBlocks = 0.4, kLead = 2.5, kShadedShare = 0.25;

std::ptrdiff_t rim(const Block& block, int axis) {
  return block.length(axis) >= kLengthWithRim ? 1 : 0;
}

class Page {
 public:
  explicit Page(const LumaView& image)
      : image_(image),
        whole_{{0, 0}, {image.width, image.height}},
        ranges_(std::max(image.width, image.height) + kLumaPadding) {
    for (const int axis : {0, 1}) {
      measure(whole_, axis);
      const int widest = *std::max_element(ranges_.data(), ranges_.data() + whole_.length(axis));
      flat_ = std::max(flat_, static_cast<int>(widest * kFlatRange));
    }
  }

  Block content() {
    cut(whole_, 1, 0);
    const auto area = static_cast<double>(largest_.area());
    const bool is_photo =
        area >= kShareOfPage * whole_.area() && area >= kShareOfBlocks * total_ &&
        area >= kLead * second_ &&
        kernels_.count_shaded(part_of(image_, largest_), flat_) >= kShadedShare * area;
    Block block = is_photo ? largest_ : without_margins();
    for (const int axis : {0, 1}) {
      const std::ptrdiff_t blend = rim(block, axis);
      block.begin[axis] += block.begin[axis] > 0 ? blend : 0;
      block.end[axis] -= block.end[axis] < whole_.end[axis] ? blend : 0;
    }
    return block;
  }

 private:
  // The range of the line at each step along `axis`.
  void measure(Block block, int axis) {
    const std::ptrdiff_t blend = rim(block, 1 - axis);
    block.begin[1 - axis] += blend;
    block.end[1 - axis] -= blend;
    (axis == 0 ? kernels_.column_ranges : kernels_.row_ranges)(part_of(image_, block),
                                                               ranges_.data());
  }

  // What lies between the flat lines.
  std::vector<Block> split(const Block& block, int axis) {
    measure(block, axis);
    std::vector<Block> parts;
    const auto is_flat = [this](std::uint8_t range) { return range <= flat_; };
    const std::uint8_t *first = ranges_.data(), *last = first + block.length(axis), *at = first;
    while ((at = std::find_if_not(at, last, is_flat)) != last) {
      Block& part = parts.emplace_back(block);
      part.begin[axis] = block.begin[axis] + (at - first);
      at = std::find_if(at, last, is_flat);
      part.end[axis] = block.begin[axis] + (at - first);
    }
    return parts;
  }

  // Splits along each axis in turn, and tallies the blocks that are left.
  void cut(const Block& block, int axis, int depth) {
    for (const Block& part : split(block, axis)) {
      const std::ptrdiff_t area = part.area();
      if ((depth == 0 || area < block.area()) && depth < kMostCuts &&
          static_cast<double>(area) >= kShareOfPage * whole_.area()) {
        cut(part, 1 - axis, depth + 1);
        continue;
      }
      total_ += area;
      second_ = std::max(second_, std::min(area, largest_.area()));
      largest_ = area > largest_.area() ? part : largest_;
    }
  }

  // A drawing has flat lines of its own, so an axis is trimmed a second time only for a margin on
  // all four sides.
  Block without_margins() {
    Block block = whole_;
    for (int margin = 0; margin < kMostMargins; ++margin) {
      Block inner = block;
      bool all_around = true;
      for (const int axis : {0, 1}) {
        if (const std::vector<Block> parts = split(block, axis); !parts.empty()) {
          inner.begin[axis] = parts.front().begin[axis];
          inner.end[axis] = parts.back().end[axis];
        }
        all_around &= inner.begin[axis] > block.begin[axis] && inner.end[axis] < block.end[axis];
      }
      for (const int axis : {0, 1}) {
        if (all_around || block.length(axis) == whole_.length(axis)) {
          block.begin[axis] = inner.begin[axis];
          block.end[axis] = inner.end[axis];
        }
      }
    }
    return block;
  }

  const LumaKernels& kernels_ = kernels<LumaKernels>();
  LumaView image_;
  Block whole_, largest_{};
  std::ptrdiff_t second_ = 0, total_ = 0;
  std::vector<std::uint8_t> ranges_;
  int flat_ = 0;
};

}  // namespace

Block find_content(const LumaView& image) { return Page(image).content(); }

}  // namespace colorhist::detail
