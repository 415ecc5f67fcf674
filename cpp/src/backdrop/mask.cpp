#include "backdrop/mask.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>
#include <vector>

#include "backdrop/fit.hpp"
#include "colorhist/palette.hpp"
#include "palette/contrast_span.hpp"

namespace colorhist {
namespace {

using namespace detail;

// The first two are the values of the finished mask.
enum State : std::uint8_t { kBackdrop, kKept, kOpen, kShadow };

// The most that a soft shadow changes, in 8-bit levels, over 1/200 of the image.
constexpr int kSteepestShadow = 18;

// Whether the pixel is the backdrop's color in less light.
bool is_shaded_backdrop(const PixelReader& reader, const BackdropFit& fit, std::ptrdiff_t y,
                        std::ptrdiff_t x) {
  Pixel pixels[kPadding];
  reader.read_pixels(y, x, 1, pixels);
  const Rgb color = color_of(pixels[0]);
  const Parabolas expected = fit.along(y, x);
  const float r = expected.terms[0][0], g = expected.terms[1][0], b = expected.terms[2][0];
  const float light = static_cast<float>(color.r + color.g + color.b) / std::max(r + g + b, 1.0F);
  const auto off = [light](float seen, float lit) { return std::abs(seen - light * lit); };
  return light > 0.3F && light < 1 &&
         std::max({off(color.r, r), off(color.g, g), off(color.b, b)}) <=
             static_cast<float>(fit.tolerance());
}

class Map {
 public:
  Map(const PixelReader& reader, const BackdropFit& fit, std::uint8_t* states,
      const Execution& execution)
      : width_(reader.width()),
        height_(reader.height()),
        tolerance_(fit.tolerance()),
        states_(states),
        deviations_(width_ * height_),
        execution_(execution) {
    const std::vector<Rect> bands = reader.bands();
    parallel_for(bands.size(), execution, [&](std::size_t task, const Worker& worker) {
      ContrastSpan span;
      each_span(bands[task], worker.execution,
                [&](std::ptrdiff_t y, std::ptrdiff_t x, std::size_t count) {
                  span.read(reader, y, x, count);
                  classify(span, fit.along(y, x), count, y * width_ + x);
                });
    });
  }

  // From the pixels of a thin ring around the image that have the backdrop's own color.
  void flood() {
    const std::ptrdiff_t side = BackdropFit::inset(width_) + 1,
                         top = BackdropFit::inset(height_) + 1;
    const auto start_in = [&](std::ptrdiff_t y, std::ptrdiff_t first, std::ptrdiff_t last) {
      const std::uint8_t* row = states_ + y * width_;
      for (std::ptrdiff_t x = find(row, first, last, kOpen); x < last;
           x = find(row, x + 1, last, kOpen)) {
        if (deviations_[y * width_ + x] <= tolerance_) {
          fill_from(y, x);
        }
      }
    };
    for (std::ptrdiff_t y = 0; y < height_; ++y) {
      start_in(y, 0, y < top || y >= height_ - top ? width_ : side);
      start_in(y, width_ - side, width_);
    }
    // A frame around the backdrop goes with it: whatever lies between it and the edge, in the ring.
    for (std::ptrdiff_t y = 0; y < height_; ++y) {
      clear_outward(y * width_, 1, side);
      clear_outward((y + 1) * width_ - 1, -1, side);
    }
    for (std::ptrdiff_t x = 0; x < width_; ++x) {
      clear_outward(x, width_, top);
      clear_outward((height_ - 1) * width_ + x, -width_, top);
    }
  }

  // Follows shadows past the depth at which the flood stopped. It goes in straight lines: where a
  // shadow matches a gray object and no edge parts them, a flood would take all of the object.
  void follow_shadows(const PixelReader& reader, const BackdropFit& fit) {
    const std::ptrdiff_t reach = std::max<std::ptrdiff_t>(2, std::max(width_, height_) / 200);
    std::ptrdiff_t found = 0;
    const auto follow = [&](std::ptrdiff_t y, std::ptrdiff_t x, int down, int right) {
      const auto inside = [&](std::ptrdiff_t row, std::ptrdiff_t column) {
        return row >= 0 && row < height_ && column >= 0 && column < width_;
      };
      const std::ptrdiff_t step = down * width_ + right;
      std::ptrdiff_t at = y * width_ + x;
      if (!inside(y - reach * down, x - reach * right) || states_[at - step] != kBackdrop ||
          deviations_[at - reach * step] <= tolerance_) {
        return;
      }
      for (; inside(y, x) && states_[at] != kBackdrop; y += down, x += right, at += step) {
        if (std::abs(deviations_[at] - deviations_[at - reach * step]) > kSteepestShadow ||
            (states_[at] != kShadow && !is_shaded_backdrop(reader, fit, y, x))) {
          return;
        }
        found += states_[at] != kShadow;
        states_[at] = kShadow;
      }
    };
    each_edge([&](std::ptrdiff_t y, std::ptrdiff_t x) {
      for (const int sign : {-1, 1}) {
        follow(y, x, sign, 0);
        follow(y, x, 0, sign);
      }
    });
    // A shadow larger than what casts it is more likely a gray object with soft edges.
    std::uint8_t* end = states_ + width_ * height_;
    if (found > 0) {
      const bool likely = 2 * found < (end - states_) - std::count(states_, end, kBackdrop);
      std::replace(states_, end, kShadow, likely ? kBackdrop : kKept);
    }
  }

  // JPEG spreads ripples from a strong edge over the blocks around it. There, and only there, the
  // flood goes on through pixels that are far closer to the backdrop than that edge is.
  void flood_ripples() {
    constexpr std::ptrdiff_t kBlock = 16;
    const std::ptrdiff_t columns = (width_ + kBlock - 1) / kBlock,
                         rows = (height_ + kBlock - 1) / kBlock;
    std::vector<std::uint8_t> peaks(rows * columns), line(width_);
    for (std::ptrdiff_t row = 0; row < rows; ++row) {
      std::fill(line.begin(), line.end(), 0);
      for (std::ptrdiff_t y = std::max<std::ptrdiff_t>(row * kBlock - kBlock / 2, 0);
           y < std::min((row + 1) * kBlock + kBlock / 2, height_); ++y) {
        std::transform(line.begin(), line.end(), &deviations_[y * width_], line.begin(),
                       [](std::uint8_t p, std::uint8_t q) { return std::max(p, q); });
      }
      for (std::ptrdiff_t column = 0; column < columns; ++column) {
        peaks[row * columns + column] = *std::max_element(
            line.begin() + std::max<std::ptrdiff_t>(column * kBlock - kBlock / 2, 0),
            line.begin() + std::min((column + 1) * kBlock + kBlock / 2, width_));
      }
    }
    for (std::ptrdiff_t y = 0; y < height_; ++y) {
      for (std::ptrdiff_t x = 0; y % kBlock == 0 && x < width_; ++x) {
        const int peak = peaks[y / kBlock * columns + x / kBlock];
        line[x] = static_cast<std::uint8_t>(peak > 6 * tolerance_ ? tolerance_ + peak / 5 : 0);
      }
      std::uint8_t* __restrict states = states_ + y * width_;
      const std::uint8_t *deviations = &deviations_[y * width_], *limits = line.data();
      for (std::ptrdiff_t x = 0, end = width_; x < end; ++x) {
        const std::uint8_t other = deviations[x] < limits[x] ? kOpen : kKept;
        states[x] = states[x] == kBackdrop ? std::uint8_t{kBackdrop} : other;
      }
    }
    each_edge([&](std::ptrdiff_t y, std::ptrdiff_t x) { fill_from(y, x); });
    std::transform(states_, states_ + width_ * height_, states_,
                   [](std::uint8_t state) { return std::min<std::uint8_t>(state, kKept); });
  }

  // Drops the pixels beside the backdrop that are still partly backdrop, as antialiasing leaves
  // them. A crisp edge, and the middle of a thin line, lose nothing.
  void peel() {
    std::vector<std::ptrdiff_t> peeled;
    each_edge([&](std::ptrdiff_t y, std::ptrdiff_t x) {
      const std::uint8_t* d = &deviations_[y * width_ + x];
      const int inner =
          std::max({d[-1], d[1], d[y > 0 ? -width_ : 0], d[y + 1 < height_ ? width_ : 0]});
      if (d[0] <= 2 * tolerance_ || d[0] + tolerance_ < inner) {
        peeled.push_back(y * width_ + x);
      }
    });
    for (const std::ptrdiff_t position : peeled) {
      states_[position] = kBackdrop;
    }
  }

 private:
  struct Run {
    std::ptrdiff_t y, first, last;
  };

  static std::ptrdiff_t find(const std::uint8_t* row, std::ptrdiff_t first, std::ptrdiff_t last,
                             int value) {
    const void* found = std::memchr(row + first, value, last - first);
    return found != nullptr ? static_cast<const std::uint8_t*>(found) - row : last;
  }

  // Shading that the fit missed, such as a soft shadow, is open too, as long as it is smooth.
  void classify(const ContrastSpan& span, const Parabolas& expected, std::size_t count,
                std::ptrdiff_t start) {
    std::int32_t deviations[kSpanBuffer];
    kernels<SurfaceKernels>().deviation(span.pixels(), count, expected, deviations);
    std::uint8_t* __restrict states = states_ + start;
    std::uint8_t* __restrict stored = deviations_.data() + start;
    const int near = tolerance_, far = tolerance_ + 32, smooth = tolerance_ * 2 / 3;
    for (std::size_t i = 0; i < count; ++i) {
      const int deviation = span.pixels()[i] != 0 ? deviations[i] : 0;
      states[i] = deviation <= (span.contrasts()[i] <= smooth ? far : near) ? kOpen : kKept;
      stored[i] = static_cast<std::uint8_t>(deviation);
    }
  }

  // Calls run(y, x) for the other pixels that touch the backdrop, but for the outermost columns.
  template <class Visit>
  void each_edge(Visit run) {
    std::vector<std::uint8_t> edges(width_);
    for (std::ptrdiff_t y = 0; y < height_; ++y) {
      checkpoint(execution_);
      const std::ptrdiff_t up = y > 0 ? -width_ : 0, down = y + 1 < height_ ? width_ : 0;
      const std::uint8_t* at = states_ + y * width_;
      std::uint8_t* __restrict edge = edges.data();
      for (std::ptrdiff_t x = 1, end = width_ - 1; x < end; ++x) {
        const std::uint8_t around =
            std::min(std::min(at[x - 1], at[x + 1]), std::min(at[x + up], at[x + down]));
        edge[x] = static_cast<std::uint8_t>((at[x] != kBackdrop) & (around == kBackdrop));
      }
      for (std::ptrdiff_t x = find(edge, 0, width_, 1); x < width_;
           x = find(edge, x + 1, width_, 1)) {
        run(y, x);
      }
    }
  }

  // Turns the open pixels that join this one into backdrop.
  void fill_from(std::ptrdiff_t top, std::ptrdiff_t left) {
    pending_.push_back({top, left, left + 1});
    while (!pending_.empty()) {
      const Run run = pending_.back();
      pending_.pop_back();
      std::uint8_t* row = states_ + run.y * width_;
      for (std::ptrdiff_t x = find(row, run.first, run.last, kOpen); x < run.last;) {
        std::ptrdiff_t first = x;
        for (; first > 0 && row[first - 1] == kOpen; --first) {
        }
        const std::ptrdiff_t last = find(row, x, find(row, x, width_, kKept), kBackdrop);
        std::fill(row + first, row + last, kBackdrop);
        for (const std::ptrdiff_t y : {run.y - 1, run.y + 1}) {
          if (y >= 0 && y < height_) {
            pending_.push_back({y, first, last});
          }
        }
        if (++filled_ % 1024 == 0) {
          checkpoint(execution_);
        }
        x = find(row, std::min(last, run.last), run.last, kOpen);
      }
    }
  }

  void clear_outward(std::ptrdiff_t edge, std::ptrdiff_t step, std::ptrdiff_t depth) {
    for (std::ptrdiff_t k = 0; states_[edge + (depth - 1) * step] == kBackdrop && k < depth; ++k) {
      states_[edge + k * step] = kBackdrop;
    }
  }

  std::ptrdiff_t width_, height_;
  int tolerance_;
  std::uint8_t* states_;
  std::vector<std::uint8_t> deviations_;
  const Execution& execution_;
  std::vector<Run> pending_;
  std::size_t filled_ = 0;
};

}  // namespace

std::optional<Rgb> detail::find_backdrop(const ImageView& image, std::uint8_t* keep,
                                         const Execution& execution) {
  const PixelReader reader(image);
  const std::ptrdiff_t pixels = image.width * image.height;
  if (const std::optional<BackdropFit> fit = BackdropFit::of(reader)) {
    Map map(reader, *fit, keep, execution);
    map.flood();
    map.follow_shadows(reader, *fit);
    map.flood_ripples();
    map.peel();
    map.peel();
    // An image that is all backdrop, but for specks of noise, is a picture of that color.
    if (std::count(keep, keep + pixels, kKept) > pixels / 10000) {
      const Parabolas middle = fit->along(image.height / 2, image.width / 2);
      const auto byte = [&](int k) {
        return static_cast<std::uint8_t>(std::clamp(middle.terms[k][0], 0.0F, 255.0F));
      };
      return Rgb{byte(0), byte(1), byte(2)};
    }
  }
  std::fill_n(keep, pixels, kKept);
  return std::nullopt;
}

bool background_mask(const ImageView& image, std::uint8_t* keep, const Execution& execution) {
  return find_backdrop(image, keep, execution).has_value();
}

}  // namespace colorhist
