#include "descriptor/look.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

#include "base/dispatch.hpp"
#include "compare/projection.hpp"
#include "descriptor/bytes.hpp"

namespace colorhist::detail {
namespace {

static_assert(kLookBins == kDescriptorBins && kLookLevels == Look::kLevels);
static_assert(sizeof(Look) == 256 && sizeof(Sketch) == kSketchBytes);

// A sketch leaves out the three classes of edge with far more color than luma, which are rare.
constexpr std::size_t kSketchEdges[] = {0, 1, 4, 5, 6, 8, 9, 10, 11, 12, 13, 14, 15};
constexpr std::size_t kSketchValues = 2 * (kSketchBytes - 2);
constexpr std::size_t kSketchColors = kSketchValues - kPatternGroups - std::size(kSketchEdges);

double texture_factor(const Look& x, const Look& y) {
  int total = 0;
  for (std::size_t i = 0; i < Look::kTextureValues; ++i) {
    const auto difference = static_cast<std::int16_t>(x.texture[i] - y.texture[i]);
    total += difference * difference;
  }
  return std::exp(-total / kTextureUnit);
}

}  // namespace

Clustering fewer_bins(const std::vector<Lab>& colors, const std::vector<double>& weights) {
  // The next bin to keep is the one that would lose most by a merge. Taking the root of its weight
  // lets a small vivid bin outrank one more shade of a large area.
  const ColorSet bins(colors);
  std::vector<Lab> kept = colors;
  if (colors.size() > kDescriptorBins) {
    std::vector<double> roots, losses;
    for (const double weight : weights) {
      roots.push_back(std::sqrt(weight));
      losses.push_back(1e6 * roots.back());
    }
    ColorSet last(1);
    Nearest to_last;
    for (kept.clear(); kept.size() < kDescriptorBins;) {
      kept.push_back(colors[std::max_element(losses.begin(), losses.end()) - losses.begin()]);
      last.set(0, kept.back());
      last.prepare(1);
      to_last.find(bins, last);
      for (std::size_t i = 0; i < colors.size(); ++i) {
        losses[i] = std::min(losses[i], to_last.squares[i] * roots[i]);
      }
    }
  }
  Clustering merged = assign(bins, weights, std::move(kept), {});
  Means means(merged.centers.size());
  for (std::size_t i = 0; i < colors.size(); ++i) {
    means.add(i, merged.labels[i], colors[i], weights[i]);
  }
  merged.centers = means.survivors(0);
  return merged;
}

std::vector<Levels> merge_levels(const std::vector<Levels>& levels, const Clustering& clustering) {
  std::vector<Levels> sums(clustering.centers.size());
  for (std::size_t i = 0; i < levels.size(); ++i) {
    Levels& sum = sums[clustering.labels[i]];
    std::transform(sum.begin(), sum.end(), levels[i].begin(), sum.begin(), std::plus<>());
  }
  return sums;
}

std::vector<Levels> temper(const std::vector<Lab>& colors, std::vector<Levels> levels) {
  ColorSet bins(colors.size());
  for (std::size_t i = 0; i < colors.size(); ++i) {
    bins.set(i, {colors[i].l * kLookLightness, colors[i].a, colors[i].b});
  }
  bins.prepare(colors.size());
  for (std::size_t level = 0; level < kLookLevels; ++level) {
    float weights[kLookBins], density[kLookBins];
    for (std::size_t i = 0; i < colors.size(); ++i) {
      weights[i] = static_cast<float>(levels[i][level]);
    }
    kernels<MatchingKernels>().steady_density(bins.planes(), bins.planes(), weights, kLookRadius,
                                              density);
    for (std::size_t i = 0; i < colors.size(); ++i) {
      // Square roots, unlike pow(), are the same in every math library.
      const double root = std::sqrt(density[i] + 1e-30);
      levels[i][level] /= root * std::sqrt(std::sqrt(root));
    }
  }
  return levels;
}

Look make_look(const std::vector<Lab>& colors, const std::vector<Levels>& levels,
               const std::uint8_t* texture) {
  Look look{};
  look.bins = static_cast<std::uint8_t>(colors.size());
  std::copy_n(texture, Look::kTextureValues, look.texture);
  double largest = 1e-30;
  for (const Levels& bin : levels) {
    largest = std::max(largest, *std::max_element(bin.begin(), bin.end()));
  }
  for (std::size_t i = 0; i < colors.size(); ++i) {
    look.colors[0][i] = to_byte(colors[i].l * 2.55);
    look.colors[1][i] = to_byte(colors[i].a + 128);
    look.colors[2][i] = to_byte(colors[i].b + 128);
    for (std::size_t level = 0; level < kLookLevels; ++level) {
      look.weights[level / 2][i] |= to_byte(15 * std::sqrt(levels[i][level] / largest))
                                    << level % 2 * 4;
    }
  }

  OpenLook open(look);
  double square = 0;
  for (const float* weights : open.bins().weights) {
    float density[kLookBins];
    kernels<MatchingKernels>().steady_density(open.planes(), open.planes(), weights, kLookRadius,
                                              density);
    square = std::inner_product(density, density + colors.size(), weights, square);
  }
  const long scale = std::lround(65535 / std::sqrt(std::max(square, 1.0)));
  look.scale[0] = static_cast<std::uint8_t>(scale);
  look.scale[1] = static_cast<std::uint8_t>(scale >> 8);
  return look;
}

// The squared distance between two sketches follows minus the logarithm of their similarity. Colors
// decide most of that, and their split into levels so little that the sketch leaves it out.
Sketch make_sketch(const Look& look) {
  static const Projection projection({kSketchColors, kLookRadius, kLookLightness, 6.25, 0.02});
  OpenLook open(look);
  float weights[kLookBins] = {}, colors[kSketchColors];
  for (const float* level : open.bins().weights) {
    std::transform(weights, weights + kLookBins, level, weights, std::plus<>());
  }
  projection.apply(open.planes(), weights, colors);

  double sums[kPatternGroups] = {}, sizes[kPatternGroups] = {};
  for (std::size_t i = 0; i < 2 * kPatternClasses; ++i) {
    sums[pattern_groups()[i % kPatternClasses]] += look.texture[i];
    sizes[pattern_groups()[i % kPatternClasses]] += 1;
  }

  // The factors weigh the parts, and the offsets bring their usual values within 0 to 15.
  Sketch sketch{};
  unsigned count = 0, square = 0;
  const auto put = [&](double value) {
    const unsigned code = to_byte(std::min(value, 15.0));
    sketch.bytes[count / 2] |= code << count % 2 * 4;
    square += code * code;
    ++count;
  };
  for (const float value : colors) {
    put(11.0 * value * open.scale() + 3);
  }
  for (std::size_t group = 0; group < kPatternGroups; ++group) {
    put(0.125 * sums[group] / std::sqrt(sizes[group]) - 7);
  }
  for (const std::size_t edge : kSketchEdges) {
    put(0.11 * look.texture[2 * kPatternClasses + edge]);
  }
  sketch.bytes[kSketchBytes - 2] = static_cast<std::uint8_t>(square);
  sketch.bytes[kSketchBytes - 1] = static_cast<std::uint8_t>(square >> 8);
  return sketch;
}

OpenLook::OpenLook(const Look& look) : look_(&look) {  // NOLINT(*-member-init)
  kernels<MatchingKernels>().unpack(look.colors, look.weights,
                                    std::min<std::size_t>(look.bins, kLookBins), bins_);
}

float OpenLook::scale() const {
  return static_cast<float>(look_->scale[0] | look_->scale[1] << 8) / 65535;
}

double OpenLook::correlation(const OpenLook& other) const {
  const int order = std::memcmp(look_, other.look_, sizeof(Look));
  if (order == 0) {
    return 1;
  }
  // One order for both ways around, so that rounding cannot break the symmetry.
  const auto correlate = kernels<MatchingKernels>().correlate;
  const double sum = order < 0 ? correlate(bins_, other.bins_) : correlate(other.bins_, bins_);
  return std::min(sum * (scale() * other.scale()), 1.0);
}

double OpenLook::similarity(const OpenLook& other) const {
  return texture_factor(*look_, *other.look_) * correlation(other);
}

double OpenLook::similarity(const Look& other, double floor) const {
  const double factor = texture_factor(*look_, other);
  return factor < floor ? 0 : factor * correlation(OpenLook(other));
}

}  // namespace colorhist::detail
