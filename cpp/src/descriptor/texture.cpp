#include "descriptor/texture.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "base/dispatch.hpp"
#include "descriptor/bytes.hpp"
#include "kernels/texture.hpp"

namespace colorhist::detail {
namespace {

// The length of each part of a Texture.
constexpr double kPatternLength = 255, kEdgeLength = 160;

// Patterns are mixed with an even spread worth this many pixels, and this much contrast in each
// pixel. Otherwise chance would decide the texture of a tiny image, and noise that of a flat one.
constexpr double kEvenPixels = 100, kEvenContrast = 0.1;

// The classes are those of local binary patterns: the brighter neighbors form one arc, known by its
// length and direction, or they do not. An arc shares its class with its mirror image.
constexpr std::array<std::uint8_t, 256> kPatterns = [] {
  std::array<std::uint8_t, 256> classes{};
  for (std::uint8_t& entry : classes) {
    entry = 2;
  }
  classes[0] = 0;
  classes[255] = 1;
  std::uint8_t next = 3;
  for (int length = 1; length < 8; ++length) {
    // The middle of the arc, in sixteenths of a turn from the top.
    for (int middle = (length + 1) % 2; middle <= 8; middle += 2, ++next) {
      for (const int side : {middle, 16 - middle}) {
        const int arc = ((1 << length) - 1) << (side - length + 17) / 2 % 8;
        classes[(arc | arc >> 8) & 255] = next;
      }
    }
  }
  return classes;
}();

// A thumbnail laid out for the kernels, with room for their results.
class Sheet {
 public:
  explicit Sheet(const Thumbnail& image)
      : stride_(static_cast<std::size_t>(image.width) + 2),
        size_(stride_ * image.height),
        margin_(2 * stride_ + kPadding),
        floats_(5 * (margin_ + size_) + margin_),
        labels_(size_ + kPadding) {
    // The labels' memory is free until the first kernel has run.
    auto* pixels = reinterpret_cast<Pixel*>(labels_.data());
    for (std::ptrdiff_t y = 0; y < image.height; ++y) {
      std::copy_n(&image.pixels[y * image.width], image.width, pixels + y * stride_);
    }
    planes_ = {plane(0), plane(1), plane(2), plane(3), image.width + 2, size_};
    kernels_.split(pixels, planes_);
    for (std::size_t i = 0; i < image.size(); ++i) {
      alpha_ += image.pixels[i] >> 24;
    }
  }

  void write_patterns(std::uint8_t* values) {
    kernels_.patterns(planes_, labels_.data(), plane(4));
    const std::array<double, 256> counts = count(plane(4));
    const double pixels = alpha_ / 255.0;
    std::array<double, kPatternClasses> classes{};
    classes.fill(kEvenContrast * pixels / kPatternClasses);
    for (std::size_t code = 0; code < counts.size(); ++code) {
      classes[kPatterns[code]] += counts[code];
    }
    const double even = std::accumulate(classes.begin(), classes.end(), 0.0) * kEvenPixels / pixels;
    for (double& weight : classes) {
      weight += even / kPatternClasses;
    }
    write_roots(classes, kPatternLength, values);
  }

  void write_edges(std::uint8_t* values) {
    kernels_.edges(planes_, labels_.data());
    const std::array<double, 256> counts = count(planes_.cover);
    std::array<double, kEdgeClasses> classes{};
    for (std::size_t i = 0; i < counts.size(); ++i) {
      share_out(i / kSteps, counts[i], [&](std::size_t luma, double row) {
        share_out(i % kSteps, row,
                  [&](std::size_t color, double part) { classes[4 * luma + color] += part; });
      });
    }
    write_roots(classes, kEdgeLength, values);
  }

 private:
  float* plane(std::size_t index) { return &floats_[margin_ + index * (margin_ + size_)]; }

  // The total weight of each label. Neighbors often share one, and would wait for each other's sum.
  std::array<double, 256> count(const float* weights) const {
    float copies[4][256] = {};
    for (std::size_t start = 0; start < size_; start += 4) {
      for (std::size_t k = 0; k < 4 && start + k < size_; ++k) {
        copies[k][labels_[start + k]] += weights[start + k];
      }
    }
    std::array<double, 256> totals{};
    for (std::size_t i = 0; i < totals.size(); ++i) {
      totals[i] = double{copies[0][i]} + copies[1][i] + copies[2][i] + copies[3][i];
    }
    return totals;
  }

  // Splits the weight at a step between the two nearest levels.
  template <class Add>
  static void share_out(std::size_t step, double weight, Add add) {
    const std::size_t below = std::min<std::size_t>(step / kStepsPerLevel, 2);
    const double above = static_cast<double>(step - below * kStepsPerLevel) / kStepsPerLevel;
    add(below, weight * (1 - above));
    add(below + 1, weight * above);
  }

  // Between the roots of shares, the Euclidean distance is Hellinger's.
  template <std::size_t Count>
  static void write_roots(const std::array<double, Count>& weights, double length,
                          std::uint8_t* values) {
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    for (const double weight : weights) {
      *values++ = to_byte(length * std::sqrt(weight / total));
    }
  }

  const TextureKernels& kernels_ = kernels<TextureKernels>();
  std::size_t stride_, size_, margin_;
  std::vector<float> floats_;
  std::vector<Label> labels_;
  TexturePlanes planes_{};
  std::uint32_t alpha_ = 0;
};

}  // namespace

Texture measure_texture(const Thumbnail& image) {
  Texture texture{};
  Sheet(image).write_patterns(texture.data());
  Sheet half(shrink(PixelReader(image.view()), (image.width + 1) / 2, (image.height + 1) / 2, {1}));
  half.write_patterns(&texture[kPatternClasses]);
  half.write_edges(&texture[2 * kPatternClasses]);
  return texture;
}

double busy_share(const Texture& texture) {
  const double root = texture[2 * kPatternClasses] / kEdgeLength;
  return std::max(1 - root * root, 0.0);
}

}  // namespace colorhist::detail
