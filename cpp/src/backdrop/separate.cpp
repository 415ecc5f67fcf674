#include "backdrop/separate.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <numeric>

#include "backdrop/edges.hpp"
#include "backdrop/pixels.hpp"
#include "backdrop/rim.hpp"

namespace colorhist::detail {
namespace {

// The first two are the values of the finished mask. The last two are for enclosed patches.
enum State : std::uint8_t { kBackdrop, kKept, kPatch, kKeptPatch };

// Colors are in 8-bit levels, and lengths in pixels of the working size.
constexpr int kFaintestEdge = 2, kLeastTolerance = 2;  // On a backdrop without noise.
constexpr int kGrainy = 2;                             // Noise from here on.
constexpr double kLeastThickness = 3.5;

// Along a line the backdrop may drift from the rim's color by kLighting for any length. Beyond
// that it is in shadow, whose depth times length is limited. Its tint may drift less, as judged
// with a flare added to each channel, since the darkest colors have none.
constexpr int kLighting = 32, kShadowVolume = 1400, kTintDrift = 10, kFlare = 16;
constexpr int kDriftPart = 6;  // This part of the drift widens the other limits.
constexpr int kUnseen = 255;   // The drift of a pixel on no line.

// How far a flood goes: from the rim's own color, and from shade, where it falls with the drift.
constexpr int kFullReach = 255, kLeastReach = 8, kShadeReach = 128;

constexpr std::ptrdiff_t kWidestSeam = 3;
constexpr int kSpeck = 12;  // The most that a stray ripple stands out.

// A patch is a hole if at least kThinRim of its rim is a clear wall, no thicker than kThinWall of
// the patch's length and kThinStrap of the subject's size, and at most kIslandRim is the rim of
// something that lies on the patch.
constexpr double kThinRim = 0.35, kThinWall = 0.3, kThinStrap = 0.12, kIslandRim = 0.1;
constexpr int kClearWall = 48;

class Separator {
 public:
  Separator(const Thumbnail& picture, const Rect& area, const Rim& rim, std::uint8_t* states)
      : pixels_(picture.pixels.data()),
        width_(picture.width),
        size_(picture.width * picture.height),
        steps_{1, -1, width_, -width_},
        area_(area),
        rim_(rim),
        edge_(kFaintestEdge + 3 * rim.noise / 2),
        tolerance_(kLeastTolerance + rim.noise),
        edges_(picture, rim.ring),
        drifts_(size_, kUnseen),
        inside_(size_),
        states_(states) {
    for (std::ptrdiff_t y = rim.ring.top; y < rim.ring.bottom; ++y) {
      std::fill(&inside_[y * width_ + rim.ring.left], &inside_[y * width_ + rim.ring.right], 1);
    }
  }

  // In straight lines: where an outline has a gap, a flood would take all of the subject.
  void look_inward() {
    const Rect& ring = rim_.ring;
    for (const std::ptrdiff_t seed : rim_.seeds) {
      states_[seed] = kBackdrop;
      drifts_[seed] = 0;
      for (const std::ptrdiff_t step : steps_) {
        if (inside_[seed - step] == 0) {
          look_along(seed, step,
                     std::abs(step) == 1 ? ring.right - ring.left : ring.bottom - ring.top);
        }
      }
    }
  }

  // Into corners and up to the outline, comparing with the color at which the lines stopped.
  void flood_from_lines() {
    std::vector<std::uint8_t> shore(size_);
    std::uint8_t* __restrict marks = shore.data();
    const std::uint8_t *states = states_, *inside = inside_.data();
    for (std::ptrdiff_t i = width_, w = width_, end = size_ - width_; i < end; ++i) {
      const auto kept = [&](std::ptrdiff_t at) { return states[at] & inside[at]; };
      marks[i] = (kept(i - 1) | kept(i + 1) | kept(i - w) | kept(i + w)) & inside[i] & ~states[i];
    }
    for (std::ptrdiff_t i = find(marks, 0, size_, 1); i < size_; i = find(marks, i + 1, size_, 1)) {
      queue_.push_back(front_at(i, drifts_[i]));
    }
    flood(kBackdrop);
  }

  // The blend where two tones meet, such as a wall and a table, lies between their colors.
  void close_seams() {
    for (const Front& front : queue_) {
      for (const std::ptrdiff_t step : {std::ptrdiff_t{1}, width_}) {
        std::ptrdiff_t end = front.at + step;
        for (; inside_[end] != 0 && states_[end] == kKept && end <= front.at + kWidestSeam * step;
             end += step) {
        }
        for (std::ptrdiff_t at = front.at + step; states_[end] == kBackdrop && at < end;
             at += step) {
          states_[at] =
              detour(pixels_[front.at], pixels_[at], pixels_[end]) <= 2 * (tolerance_ + kSpeck)
                  ? kBackdrop
                  : kKept;
        }
      }
    }
  }

  // Each smooth patch in the color of the lit backdrop to its left is either a hole or a print.
  void open_holes() {
    const double strap = kThinStrap * std::sqrt(std::accumulate(states_, states_ + size_, 0));
    for (std::ptrdiff_t y = rim_.ring.top; y < rim_.ring.bottom; y += 2) {
      const std::ptrdiff_t first = y * width_ + rim_.ring.left, end = y * width_ + rim_.ring.right;
      std::ptrdiff_t at = find(drifts_.data(), first, end, 0), lit = at;
      while ((at = find(states_, at, end, kKept)) < end) {
        for (std::ptrdiff_t i = at; i > lit; --i) {
          lit = drifts_[i] <= kLighting ? i : lit;
        }
        for (; at < end && states_[at] != kBackdrop; ++at) {
          if (edges_.strength(at) <= edge_ && states_[at] == kKept &&
              difference(pixels_[at], pixels_[lit]) <= tolerance_) {
            judge_patch(at, strap);
          }
        }
      }
    }
    std::replace(states_, states_ + size_, kKeptPatch, kKept);
  }

  // What lies outside the ring is a frame where the ring is backdrop.
  void extend_to_edge() {
    const Rect& ring = rim_.ring;
    for (std::ptrdiff_t y = area_.top; y < area_.bottom; ++y) {
      std::uint8_t* row = states_ + y * width_;
      const std::uint8_t* nearest = states_ + std::clamp(y, ring.top, ring.bottom - 1) * width_;
      std::memmove(row + ring.left, nearest + ring.left, ring.right - ring.left);
      std::fill(row + area_.left, row + ring.left, row[ring.left]);
      std::fill(row + ring.right, row + area_.right, row[ring.right - 1]);
    }
    // Where it is subject, the backdrop may still pass between it and the edge.
    const auto pass = [&](std::ptrdiff_t at, std::ptrdiff_t from) {
      if (states_[at] == kKept && states_[from] == kBackdrop &&
          difference(pixels_[at], pixels_[from]) <= tolerance_) {
        states_[at] = kBackdrop;
      }
    };
    for (std::ptrdiff_t y = area_.top; y < area_.bottom; ++y) {
      for (std::ptrdiff_t x = area_.left; x < area_.right; ++x) {
        const std::ptrdiff_t at = y * width_ + x;
        if (inside_[at] != 0) {
          x = ring.right - 1;
        } else {
          pass(at, y < ring.top || y >= ring.bottom ? at - (x > area_.left) : at - width_);
        }
      }
    }
  }

 private:
  struct Front {
    std::int32_t at;
    Pixel color;  // Of the backdrop that it came from.
    std::int16_t reach, tolerance;
  };

  static std::ptrdiff_t find(const std::uint8_t* values, std::ptrdiff_t first, std::ptrdiff_t last,
                             int value) {
    const void* found = std::memchr(values + first, value, last - first);
    return found != nullptr ? static_cast<const std::uint8_t*>(found) - values : last;
  }

  // Whether `pixel` could be `color` in more or less light.
  bool has_tint_of(Pixel pixel, Pixel color) const {
    const int seen = light_of(pixel) + 3 * kFlare, lit = light_of(color) + 3 * kFlare;
    const auto off = [&](int k) {
      return std::abs((byte_of(pixel, k) + kFlare) * lit - (byte_of(color, k) + kFlare) * seen);
    };
    return std::max(std::max(off(0), off(1)), off(2)) <= (kTintDrift + tolerance_) * lit;
  }

  // In strides that cannot pass over an edge.
  void look_along(std::ptrdiff_t seed, std::ptrdiff_t step, std::ptrdiff_t length) {
    constexpr int kStride = 2 * kEdgeReach;
    const int edge = std::min(edge_, kFaintestEdge + 2 * edges_.strength(seed));
    const std::ptrdiff_t aside = std::abs(step) == 1 ? kEdgeReach * width_ : kEdgeReach;
    const Pixel color = pixels_[seed];
    int volume = 0;
    for (std::ptrdiff_t at = seed; (length -= kStride) > 0;) {
      const std::ptrdiff_t next = at + kStride * step;
      const int drift = std::min(difference(pixels_[next], color), kUnseen - 1);
      if (std::max({edges_.strength(next - aside), edges_.strength(next),
                    edges_.strength(next + aside)}) > edge + drift / kDriftPart) {
        return;
      }
      volume += kStride * std::max(drift - kLighting, 0);
      if (volume > kShadowVolume || (drift > tolerance_ && !has_tint_of(pixels_[next], color))) {
        return;
      }
      for (int i = 0; i < kStride; ++i) {
        at += step;
        states_[at] = kBackdrop;
        drifts_[at] = std::min(drifts_[at], static_cast<std::uint8_t>(drift));
      }
    }
  }

  bool matches(std::ptrdiff_t at, const Front& front) const {
    const Pixel pixel = pixels_[at];
    return difference(pixel, front.color) <= std::max<int>(front.tolerance, edges_.ripple(at)) ||
           (chroma_of(front.color) > tolerance_ &&
            difference(pixel, relit(front.color, pixel)) <= tolerance_);
  }

  // The deeper the shade, the less even it is, and the likelier that more of it is the subject.
  Front front_at(std::ptrdiff_t at, int drift) const {
    const int reach = drift <= tolerance_ ? kFullReach : kLeastReach + kShadeReach / drift;
    return {static_cast<std::int32_t>(at), pixels_[at], static_cast<std::int16_t>(reach),
            static_cast<std::int16_t>(tolerance_ + drift / kDriftPart)};
  }

  // Leaves all that it reached in the queue.
  void flood(State state) {
    for (std::size_t next = 0; next < queue_.size(); ++next) {
      const Front front = queue_[next];
      for (const std::ptrdiff_t step : steps_) {
        const std::ptrdiff_t at = front.at + step;
        if (states_[at] == kKept && inside_[at] != 0 && front.reach > 0 && matches(at, front)) {
          states_[at] = state;
          queue_.push_back({static_cast<std::int32_t>(at), front.color,
                            static_cast<std::int16_t>(front.reach - 1), front.tolerance});
        }
      }
    }
  }

  void judge_patch(std::ptrdiff_t start, double strap) {
    const Pixel color = pixels_[start];
    states_[start] = kPatch;
    queue_.assign(1, front_at(start, 0));
    flood(kPatch);
    Rect box{width_, size_, 0, 0};
    for (const Front& front : queue_) {
      const std::ptrdiff_t x = front.at % width_, y = front.at / width_;
      box = {std::min(box.left, x), std::min(box.top, y), std::max(box.right, x + 1),
             std::max(box.bottom, y + 1)};
    }
    const std::ptrdiff_t length = std::max(box.right - box.left, box.bottom - box.top);
    int rim = 0, thin = 0, island = 0;
    for (const Front& front : queue_) {
      for (const std::ptrdiff_t step : steps_) {
        std::ptrdiff_t at = front.at + step, thickness = 0;
        int contrast = 0;
        for (; inside_[at] != 0 && (states_[at] & kKept) != 0 && thickness < length; at += step) {
          contrast = std::max(contrast, difference(pixels_[at], color));
          ++thickness;
        }
        rim += states_[front.at + step] != kPatch;
        island += contrast > tolerance_ + kSpeck && states_[at] == kPatch;
        thin += contrast >= kClearWall && states_[at] == kBackdrop &&
                static_cast<double>(thickness) <=
                    std::min(kThinWall * static_cast<double>(length), strap);
      }
    }
    const bool hole = thin >= kThinRim * rim && island <= kIslandRim * rim;
    for (const Front& front : queue_) {
      states_[front.at] = hole ? kBackdrop : kKeptPatch;
    }
  }

  const Pixel* pixels_;
  std::ptrdiff_t width_, size_;
  std::array<std::ptrdiff_t, 4> steps_;
  Rect area_;
  const Rim& rim_;
  int edge_, tolerance_;
  Edges edges_;
  std::vector<std::uint8_t> drifts_;  // Of each pixel on a line, from the color at its start.
  std::vector<std::uint8_t> inside_;  // 1 on and inside the ring.
  std::uint8_t* states_;
  std::vector<Front> queue_;
};

Separation keeping(const Thumbnail& picture, const Rect& area) {
  Separation result{std::vector<std::uint8_t>(picture.size()), rgb_of(picture.pixels[0])};
  for (std::ptrdiff_t y = area.top; y < area.bottom; ++y) {
    std::fill_n(&result.keep[y * picture.width + area.left], area.right - area.left, kKept);
  }
  return result;
}

// The subject's area over the length of its outline.
double thickness(const std::vector<std::uint8_t>& keep, std::size_t width) {
  int area = 0, outline = 1;
  for (std::size_t i = width; i < keep.size(); ++i) {
    area += keep[i];
    outline += (keep[i] ^ keep[i - 1]) + (keep[i] ^ keep[i - width]);
  }
  return static_cast<double>(area) / outline;
}

// A picture that is all backdrop is a picture of that color.
bool leaves_something(const Separation& separation, const Thumbnail& picture) {
  return !std::equal(
      separation.keep.begin(), separation.keep.end(), picture.pixels.begin(),
      [](std::uint8_t kept, Pixel pixel) { return kept == kBackdrop || byte_of(pixel, 3) == 0; });
}

}  // namespace

std::optional<Separation> separate(const Thumbnail& picture) {
  const Rect area = inside_bars(picture);
  if (const std::optional<Rim> rim = read_rim(picture, area)) {
    Separation result = keeping(picture, area);
    result.color =
        rgb_of(picture.pixels[rim->seeds[rim->seeds.size() / 8]]);  // About the top's middle.
    result.noise = rim->noise;
    Separator separator(picture, area, *rim, result.keep.data());
    separator.look_inward();
    separator.flood_from_lines();
    separator.close_seams();
    separator.extend_to_edge();
    separator.open_holes();
    // On a grainy backdrop, scattered specks are no subject: that is a scene of dull colors.
    if (leaves_something(result, picture) &&
        (rim->noise < kGrainy || thickness(result.keep, picture.width) >= kLeastThickness)) {
      return result;
    }
  }
  if (area.left + area.top > 0 && byte_of(picture.pixels[0], 3) > 0) {
    if (Separation result = keeping(picture, area); leaves_something(result, picture)) {
      return result;
    }
  }
  return std::nullopt;
}

}  // namespace colorhist::detail
