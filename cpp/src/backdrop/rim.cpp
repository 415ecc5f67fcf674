#include "backdrop/rim.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>

#include "backdrop/pixels.hpp"

namespace colorhist::detail {
namespace {

constexpr std::ptrdiff_t kFramePart = 50;  // A frame is at most this part of a side; bars are more.
constexpr int kBarNoise = 2;               // The mean difference within a bar, in levels.

constexpr int kLeastStray = 4, kMostStray = 14;  // Of a tone from its running mean, in levels.
constexpr double kLeastTone = 0.15;              // The share of the ring that a tone must hold.

// The evidence for a backdrop is its share of the ring, plus a part for each corner that its main
// tone holds, less a part for each level of pattern. Sky above a horizon falls short.
constexpr double kCornerEvidence = 0.1, kPatternEvidence = 0.042, kEnoughEvidence = 0.88;
constexpr std::size_t kPatternRun = 4;  // Grain averages out over this many pixels, unlike grass.

// The width of each of two bars. Lines are `across` apart, and their pixels `along`.
std::ptrdiff_t bar_width(const Pixel* pixels, std::ptrdiff_t lines, std::ptrdiff_t across,
                         std::ptrdiff_t length, std::ptrdiff_t along) {
  const auto differing = [&](std::ptrdiff_t line) {
    std::ptrdiff_t count = 0;
    for (std::ptrdiff_t i = 0; i < length; ++i) {
      count += difference(pixels[line * across + i * along], pixels[0]) > kBarNoise;
    }
    return static_cast<double>(count) / static_cast<double>(length);
  };
  // A bar ends in a straight edge, which may ripple and blend over this many lines.
  constexpr std::ptrdiff_t kBlend = 4;
  constexpr double kNearlyAll = 0.9;
  for (std::ptrdiff_t width = 0, plain = 0; width < lines / 3 && width <= plain + kBlend; ++width) {
    const double first = differing(width), last = differing(lines - 1 - width);
    if (std::min(first, last) > kNearlyAll) {
      return plain > lines / kFramePart ? width : 0;
    }
    plain += plain == width && std::max(first, last) < 1 - kNearlyAll;
  }
  return 0;
}

class Ring {
 public:
  Ring(const Thumbnail& picture, const Rect& ring) {
    const std::ptrdiff_t across = ring.right - ring.left - 1, down = ring.bottom - ring.top - 1;
    const std::ptrdiff_t steps[] = {1, picture.width, -1, -picture.width};
    std::ptrdiff_t at = ring.top * picture.width + ring.left;
    for (std::size_t side = 0; side < 4; ++side) {
      corners_[side] = colors_.size();
      for (std::ptrdiff_t i = 0; i < (side % 2 == 0 ? across : down); ++i, at += steps[side]) {
        positions_.push_back(at);
        colors_.push_back(picture.pixels[at]);
      }
    }
  }

  // Marks the tones that hold two corners or more, as a wall and a table do, and a subject that
  // the edge cuts off does not. Returns the evidence of their shares and corners.
  double mark_tones(int stray) {
    marks_.assign(colors_.size(), 0);
    std::ptrdiff_t most_corners = 0;
    for (const std::size_t corner : corners_) {
      std::vector<std::uint8_t> tone(colors_.size());
      follow(corner, 1, stray, tone);
      follow(corner, colors_.size() - 1, stray, tone);
      const std::ptrdiff_t corners = std::count_if(corners_.begin(), corners_.end(),
                                                   [&](std::size_t i) { return tone[i] != 0; });
      if (corners >= 2 && share(tone) >= kLeastTone) {
        most_corners = std::max(most_corners, corners);
        std::transform(tone.begin(), tone.end(), marks_.begin(), marks_.begin(), std::bit_or<>());
      }
    }
    mark_bands();
    return share(marks_) + kCornerEvidence * static_cast<double>(most_corners);
  }

  // A decile of the second differences along the marked pixels, between means of `run`.
  int bend(std::size_t run, std::size_t tenths) const {
    std::vector<int> bends{0};
    for (std::size_t first = 0; first + 3 * run <= colors_.size(); first += run) {
      int sums[3] = {};
      std::size_t marked = 0;
      for (std::size_t i = 0; i < 3 * run; ++i) {
        marked += marks_[first + i];
        for (int k = 0; k < 3; ++k) {
          sums[k] += (i >= run && i < 2 * run ? -2 : 1) * byte_of(colors_[first + i], k);
        }
      }
      if (marked + run >= 3 * run && marks_[first + 3 * run / 2] != 0) {
        bends.push_back(std::max({std::abs(sums[0]), std::abs(sums[1]), std::abs(sums[2])}));
      }
    }
    const auto decile = bends.begin() + static_cast<std::ptrdiff_t>(bends.size() * tenths / 10);
    std::nth_element(bends.begin(), decile, bends.end());
    return *decile / static_cast<int>(run);
  }

  std::vector<std::ptrdiff_t> marked() const {
    std::vector<std::ptrdiff_t> found;
    for (std::size_t i = 0; i < marks_.size(); ++i) {
      if (marks_[i] != 0) {
        found.push_back(positions_[i]);
      }
    }
    return found;
  }

 private:
  double share(const std::vector<std::uint8_t>& marks) const {
    return static_cast<double>(std::count(marks.begin(), marks.end(), 1)) /
           static_cast<double>(marks.size());
  }

  // A table top may end before the corners. It then shows at one height on both sides, in about the
  // hue of the wall above it.
  void mark_bands() {
    std::optional<Pixel> wall;
    for (std::size_t right = corners_[1] + 1; right < corners_[2]; ++right) {
      const std::size_t left = colors_.size() - (right - corners_[1]);
      if (marks_[left] != 0 && marks_[right] != 0) {
        wall = wall.value_or(colors_[right]);
      } else if (wall && difference(colors_[left], colors_[right]) <= 2 * kMostStray &&
                 2 * difference(colors_[right], relit(*wall, colors_[right])) < chroma_of(*wall)) {
        marks_[left] = marks_[right] = 1;
      }
    }
  }

  // Halfway around. The mean follows gradients, and waits while something else interrupts.
  void follow(std::size_t start, std::size_t step, int stray,
              std::vector<std::uint8_t>& tone) const {
    const std::size_t size = colors_.size();
    std::size_t at = start;
    Pixel mean = colors_[at];
    for (std::size_t i = 0; i <= size / 2; ++i) {
      if (difference(colors_[at], mean) <= stray && byte_of(colors_[at], 3) > 0) {
        tone[at] = 1;
        mean = halfway(mean, halfway(mean, colors_[at], 0), 1);
      }
      at += at + step < size ? step : step - size;
    }
  }

  // Of each channel, rounded down or up.
  static Pixel halfway(Pixel p, Pixel q, Pixel up) {
    return (p & q) + ((p ^ q) >> 1 & 0x7f7f7f7fU) + ((p ^ q) & up * 0x01010101U);
  }

  std::array<std::size_t, 4> corners_{};
  std::vector<std::ptrdiff_t> positions_;
  std::vector<Pixel> colors_;
  std::vector<std::uint8_t> marks_;
};

}  // namespace

Rect inside_bars(const Thumbnail& picture) {
  const std::ptrdiff_t width = picture.width, height = picture.height;
  const std::ptrdiff_t side = bar_width(picture.pixels.data(), width, 1, height, width);
  const std::ptrdiff_t top = bar_width(picture.pixels.data(), height, width, width, 1);
  return {side, top, width - side, height - top};
}

std::optional<Rim> read_rim(const Thumbnail& picture, const Rect& area) {
  const std::ptrdiff_t side = 1 + (area.right - area.left) / kFramePart,
                       top = 1 + (area.bottom - area.top) / kFramePart;
  const Rect inset{area.left + side, area.top + top, area.right - side, area.bottom - top};
  if (std::min(inset.right - inset.left, inset.bottom - inset.top) < 3) {
    return std::nullopt;
  }
  Ring ring(picture, inset);
  if (ring.mark_tones(kMostStray) < kEnoughEvidence) {
    return std::nullopt;
  }
  // Again, as tightly as the noise allows, which leaves out a pale subject.
  const int noise = ring.bend(1, 9);
  const double evidence = ring.mark_tones(std::min(kLeastStray + 2 * noise, kMostStray));
  if (evidence - kPatternEvidence * ring.bend(kPatternRun, 7) < kEnoughEvidence) {
    return std::nullopt;
  }
  return Rim{inset, ring.marked(), ring.bend(1, 9)};
}

}  // namespace colorhist::detail
