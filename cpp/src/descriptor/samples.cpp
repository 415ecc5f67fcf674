#include "descriptor/samples.hpp"

#include <cstdint>

namespace colorhist::detail {
namespace {

constexpr Pixel kAlpha = 0xff000000;

/// Maps the pixels along one side of the small copy to those of the image.
class Axis {
 public:
  Axis(std::int64_t from, std::int64_t to) : from_(from), to_(to), step_((from << kBits) / to) {}

  std::int64_t first(std::int64_t i) const { return i * from_ / to_; }
  std::int64_t end(std::int64_t i) const { return ((i + 1) * from_ + to_ - 1) / to_; }

  /// A fixed place within each area. Those of successive rows spread evenly: `stride` over 2^16 is
  /// near an irrational number.
  std::int64_t offset(std::int64_t row, std::int64_t stride) const {
    return step_ * ((row + 1) * stride & 0xffff) >> 16;
  }
  std::int64_t at(std::int64_t i, std::int64_t offset) const {
    return (i * step_ + offset) >> kBits;
  }

 private:
  static constexpr int kBits = 15;
  std::int64_t from_, to_, step_;
};

}  // namespace

Thumbnail sample_pixels(const PixelReader& reader, Thumbnail small, const Execution& execution) {
  constexpr std::int64_t kAcross = 40503,
                         kDown = 27146;  // From the golden ratio and the root of 2.
  const Axis across(reader.width(), small.width), down(reader.height(), small.height);
  std::vector<Pixel> pixels(reader.width() + kPadding);
  std::vector<Coverage> coverage(reader.is_opaque() ? 0 : pixels.size());
  const auto read_row = [&](std::ptrdiff_t row) {
    each_span({0, row, reader.width(), row + 1}, execution,
              [&](std::ptrdiff_t y, std::ptrdiff_t x, std::size_t count) {
                if (coverage.empty()) {
                  reader.read_pixels(y, x, count, &pixels[x]);
                } else if (reader.read(y, x, count, &pixels[x], &coverage[x]) == nullptr) {
                  std::fill_n(&coverage[x], count, kFullCoverage);
                }
              });
  };
  std::vector<std::ptrdiff_t> missed;
  for (std::ptrdiff_t y = 0, width = small.width; y < small.height; ++y) {
    Pixel* out = &small.pixels[y * width];
    const auto take = [&](std::ptrdiff_t x, std::int64_t from) {
      out[x] = (out[x] & kAlpha) | (pixels[from] & ~kAlpha);
    };
    read_row(down.at(y, down.offset(y, kDown)));
    const std::int64_t offset = across.offset(y, kAcross);
    for (std::ptrdiff_t x = 0; x < width; ++x) {
      take(x, across.at(x, offset));
    }
    // Where that pixel is hidden, any visible one of the area will do.
    missed.clear();
    for (std::ptrdiff_t x = 0; !coverage.empty() && x < width; ++x) {
      if ((out[x] & kAlpha) == 0) {
        out[x] = 0;
      } else if (coverage[across.at(x, offset)] == 0) {
        missed.push_back(x);
      }
    }
    for (std::int64_t row = down.first(y); row < down.end(y) && !missed.empty(); ++row) {
      read_row(row);
      const auto is_found = [&](std::ptrdiff_t x) {
        const Coverage *first = &coverage[across.first(x)], *end = &coverage[across.end(x)];
        const Coverage* best = std::max_element(first, end);
        take(x, best - coverage.data());
        return *best != 0;
      };
      missed.erase(std::remove_if(missed.begin(), missed.end(), is_found), missed.end());
    }
  }
  return small;
}

}  // namespace colorhist::detail
