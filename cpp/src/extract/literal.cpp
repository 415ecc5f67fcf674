// The adaptive rule exactly as published: ten passes over the pixels in raster order.
#include <limits>
#include <utility>

#include "base/dispatch.hpp"
#include "base/require.hpp"
#include "extract/cells.hpp"
#include "extract/clustering.hpp"
#include "kernels/color.hpp"

namespace colorhist::detail {
namespace {

constexpr int kPasses = 10;
constexpr double kMinimumPixels = 10;
constexpr std::size_t kMaxClusters = 4096;

class Pass {
 public:
  Pass(std::vector<Lab> centers, const Adaptive& rule)
      : centers_(std::move(centers)),
        center_set_(centers_),
        means_(centers_.size()),
        radius_(static_cast<float>(rule.radius * rule.radius)),
        separation_(radius_ * static_cast<float>(rule.separation * rule.separation)) {}

  void visit(const ColorSet& pixels, const Coverage* coverage) {
    if (centers_.empty()) {
      nearest_.labels.assign(pixels.size(), 0);
      nearest_.squares.assign(pixels.size(), std::numeric_limits<float>::max());
    } else {
      nearest_.find(pixels, center_set_);
    }
    const std::size_t known = centers_.size();
    for (std::size_t i = 0; i < pixels.size(); ++i) {
      const double weight = coverage != nullptr ? coverage[i] / double{kFullCoverage} : 1;
      if (weight > 0 && nearest_.squares[i] >= separation_) {
        start_cluster(pixels, i);
      }
      if (nearest_.squares[i] <= radius_) {
        means_.add(i, nearest_.labels[i], pixels[i], weight);
      }
    }
    if (centers_.size() > known) {
      center_set_ = ColorSet(centers_);
    }
  }

  const Means& means() const { return means_; }
  bool saw_pixels() const { return !centers_.empty(); }

 private:
  void start_cluster(const ColorSet& pixels, std::size_t first) {
    require(centers_.size() < kMaxClusters,
            "binning: the literal rule started over 4096 clusters; raise radius or separation");
    rival_.find(pixels, ColorSet(std::vector<Lab>{pixels[first]}));
    for (std::size_t i = first; i < pixels.size(); ++i) {
      if (i == first || rival_.squares[i] < nearest_.squares[i]) {
        nearest_.squares[i] = rival_.squares[i];
        nearest_.labels[i] = static_cast<Label>(centers_.size());
      }
    }
    centers_.push_back(pixels[first]);
    means_.add_cluster();
  }

  std::vector<Lab> centers_;
  ColorSet center_set_;
  Means means_;
  float radius_, separation_;  // Both squared.
  Nearest nearest_, rival_;
};

}  // namespace

std::vector<Lab> cluster_literally(const PixelReader& reader, const Adaptive& rule,
                                   const Execution& execution) {
  std::vector<Lab> centers;
  ColorSet colors(kSpan);
  Pixel pixels[kSpanBuffer] = {};
  Coverage buffer[kSpanBuffer];
  for (int i = 0; i < kPasses; ++i) {
    Pass pass(std::move(centers), rule);
    each_span(reader.whole(), execution,
              [&](std::ptrdiff_t y, std::ptrdiff_t x, std::size_t count) {
                const Coverage* coverage = reader.read(y, x, count, pixels, buffer);
                kernels<ColorKernels>().pixels_to_lab(pixels, count, colors.lab());
                colors.prepare(count);
                pass.visit(colors, coverage);
              });
    require(pass.saw_pixels(), kNothingVisible);
    centers = pass.means().survivors(kMinimumPixels);
  }
  require(
      !centers.empty(),
      "binning: the literal rule found no cluster of 10 pixels in this image; use literal=False");
  return centers;
}

}  // namespace colorhist::detail
