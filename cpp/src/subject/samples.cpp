#include "subject/samples.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "backdrop/pixels.hpp"
#include "backdrop/separate.hpp"
#include "base/dispatch.hpp"
#include "kernels/color.hpp"

namespace colorhist::detail {
namespace {

constexpr double kSamples = 1000;         // About this many pixels of the subject are read.
constexpr double kCutoutArea = 0.95;      // A picture that shows less than this is a cutout.
constexpr float kDrawnShare = 0.5F;       // Of flat pixels. Photos of products stay below it.
constexpr std::ptrdiff_t kFlatReach = 3;  // A flat pixel equals those this far right and down.
constexpr float kBlendWeight = 0.1F;  // Of the outline, and of the edges between a drawing's fills.

// A color counts for less the more of it lies on the rim, which is this part of each side. Without
// a backdrop, the rim is all that tells of the surroundings.
constexpr std::ptrdiff_t kRimPart = 14;
constexpr float kRimDoubt = 5, kRimDoubtInScenes = 12;

// A colorful backdrop leaves shadows and reflections in its hue, which count for less. They lie
// within an angle of it, and have from a part of its chroma to a little more than all.
constexpr double kColorfulBackdrop = 20, kSpillCosine = 0.94, kSpillChroma = 0.15, kMostSpill = 1.2;
constexpr float kSpillWeight = 0.25F;

struct SubjectPixel {
  float x, y, weight;
  Pixel color;
  bool between;  // Unlike both its neighbors, across or down.
};

// The samples in one cell of RGB, with four bits to a channel.
struct Group {
  float sums[3], weight, central, on_rim;
};

// How much of each pixel is subject, from 0 to 255.
std::vector<std::uint8_t> coverage_of(const Thumbnail& picture,
                                      const std::optional<Separation>& separation) {
  std::vector<std::uint8_t> coverage =
      separation ? separation->keep : std::vector<std::uint8_t>(picture.size(), 1);
  std::transform(coverage.begin(), coverage.end(), picture.pixels.begin(), coverage.begin(),
                 [](std::uint8_t kept, Pixel pixel) { return kept != 0 ? pixel >> 24 : 0; });
  return coverage;
}

// One from each square of `step` pixels, at places that stripes cannot keep time with. Adds the
// weight of those in flat fills to `flat`.
std::vector<SubjectPixel> take_samples(const Thumbnail& picture, const std::uint8_t* coverage,
                                       std::ptrdiff_t step, float& flat) {
  const std::ptrdiff_t width = picture.width, height = picture.height;
  std::vector<SubjectPixel> samples;
  samples.reserve(static_cast<std::size_t>(2 * kSamples));
  for (std::ptrdiff_t top = 0, shift = 0; top < height; top += step, shift = (shift + 1) % step) {
    for (std::ptrdiff_t x = shift, down = 0; x < width; x += step) {
      const std::ptrdiff_t y = top + down, at = y * width + x;
      down = down + 1 < step ? down + 1 : 0;
      if (y >= height || coverage[at] == 0) {
        continue;
      }
      const std::ptrdiff_t right = x + 1 < width, below = y + 1 < height ? width : 0;
      const std::ptrdiff_t left = x > 0, above = y > 0 ? width : 0;
      const bool inner = coverage[at - left] != 0 && coverage[at + right] != 0 &&
                         coverage[at - above] != 0 && coverage[at + below] != 0;
      const float weight = static_cast<float>(coverage[at]) * (inner ? 1 : kBlendWeight);
      const Pixel* pixel = &picture.pixels[at];
      const bool is_flat = *pixel == pixel[x + kFlatReach < width ? kFlatReach : right] &&
                           *pixel == pixel[y + kFlatReach < height ? kFlatReach * width : below];
      flat += is_flat ? weight : 0;
      const bool between = (*pixel != pixel[-left] && *pixel != pixel[right]) ||
                           (*pixel != pixel[-above] && *pixel != pixel[below]);
      samples.push_back({static_cast<float>(x), static_cast<float>(y), weight, *pixel, between});
    }
  }
  return samples;
}

// Where the samples lie along one axis.
class Spread {
 public:
  Spread(const std::vector<SubjectPixel>& samples, float SubjectPixel::* axis) {
    double total = 0, sum = 0, squares = 0;
    for (const SubjectPixel& sample : samples) {
      total += sample.weight;
      sum += double{sample.weight} * sample.*axis;
      squares += double{sample.weight} * sample.*axis * sample.*axis;
    }
    mean_ = static_cast<float>(sum / total);
    scale_ = static_cast<float>(1 / (squares / total - sum / total * (sum / total) + 1));
  }

  // The squared distance from the mean, in variances.
  float square(float place) const { return (place - mean_) * (place - mean_) * scale_; }

 private:
  float mean_, scale_;
};

std::vector<Group> group(const std::vector<SubjectPixel>& samples, const Thumbnail& picture,
                         bool backdrop) {
  const Spread across(samples, &SubjectPixel::x), down(samples, &SubjectPixel::y);
  const auto on_rim = [](float place, std::ptrdiff_t size) {
    return std::min(place + 1, static_cast<float>(size) - place) * kRimPart <= size;
  };
  std::vector<Group> groups;
  std::vector<std::uint16_t> numbers(1 << 12);  // From 1.
  for (const SubjectPixel& sample : samples) {
    const Pixel color = sample.color;
    std::uint16_t& number =
        numbers[(color >> 4 & 0xf) | (color >> 8 & 0xf0) | (color >> 12 & 0xf00)];
    if (number == 0) {
      groups.emplace_back();
      number = static_cast<std::uint16_t>(groups.size());
    }
    Group& cell = groups[number - 1];
    for (int k = 0; k < 3; ++k) {
      cell.sums[k] += sample.weight * static_cast<float>(byte_of(color, k));
    }
    const float distance = 1 + (across.square(sample.x) + down.square(sample.y)) / 2;
    cell.weight += sample.weight;
    // With no backdrop taken away, the middle has to stand for the subject.
    cell.central += sample.weight / (backdrop ? distance : distance * distance);
    const bool rim = on_rim(sample.x, picture.width) || on_rim(sample.y, picture.height);
    cell.on_rim += rim ? sample.weight : 0;
  }
  return groups;
}

ColorSet mean_colors(const std::vector<Group>& groups) {
  std::vector<Pixel> means(groups.size() + kPadding);
  std::transform(groups.begin(), groups.end(), means.begin(), [](const Group& cell) {
    const auto mean = [&](int k) { return static_cast<Pixel>(cell.sums[k] / cell.weight + 0.5F); };
    return mean(0) | mean(1) << 8 | mean(2) << 16;
  });
  ColorSet colors(groups.size());
  kernels<ColorKernels>().pixels_to_lab(means.data(), groups.size(), colors.lab());
  colors.prepare(groups.size());
  return colors;
}

void discount_spill(const Lab& backdrop, SubjectSamples& subject) {
  const double chroma = std::sqrt(backdrop.a * backdrop.a + backdrop.b * backdrop.b);
  const ColorPlanes& colors = subject.colors.planes();
  for (std::size_t i = 0; chroma > kColorfulBackdrop && i < colors.size; ++i) {
    const double along = (colors.a[i] * backdrop.a + colors.b[i] * backdrop.b) / chroma;
    if (along > std::max(kSpillCosine * colors.chroma[i], kSpillChroma * chroma) &&
        along < kMostSpill * chroma) {
      subject.weights[i] *= kSpillWeight;
    }
  }
}

void normalize(std::vector<float>& weights) {
  const float total = std::accumulate(weights.begin(), weights.end(), 0.0F);
  for (float& weight : weights) {
    weight /= total;
  }
}

}  // namespace

SubjectSamples sample_subject(const Thumbnail& picture) {
  SubjectSamples subject{};
  const std::optional<Separation> separation = separate(picture);
  const std::vector<std::uint8_t> coverage = coverage_of(picture, separation);
  const double pixels = std::accumulate(coverage.begin(), coverage.end(), 0) / 255.0;
  subject.area = pixels / static_cast<double>(picture.size());
  subject.backdrop = separation || subject.area < kCutoutArea;

  float flat = 0;
  const auto step = static_cast<std::ptrdiff_t>(std::sqrt(pixels / kSamples) + 0.5);
  std::vector<SubjectPixel> samples =
      take_samples(picture, coverage.data(), std::max<std::ptrdiff_t>(step, 1), flat);
  if (samples.empty()) {  // The subject is a pattern that the steps passed over.
    samples = take_samples(picture, coverage.data(), 1, flat);
  }
  const auto add_weight = [](float sum, const SubjectPixel& sample) { return sum + sample.weight; };
  subject.drawn =
      flat > kDrawnShare * std::accumulate(samples.begin(), samples.end(), 0.0F, add_weight);
  for (SubjectPixel& sample : samples) {
    sample.weight *= subject.drawn && sample.between ? kBlendWeight : 1;
  }
  const std::vector<Group> groups = group(samples, picture, subject.backdrop);
  subject.colors = mean_colors(groups);
  const float doubt = subject.backdrop ? kRimDoubt : kRimDoubtInScenes;
  for (const Group& cell : groups) {
    subject.shares.push_back(cell.weight);
    subject.weights.push_back(cell.central * cell.central / (cell.central + doubt * cell.on_rim));
  }
  if (separation) {
    discount_spill(to_lab(separation->color), subject);
  }
  normalize(subject.weights);
  normalize(subject.shares);
  if (subject.drawn) {
    subject.weights = subject.shares;
  } else if (!subject.backdrop) {
    subject.shares = subject.weights;
  }
  return subject;
}

}  // namespace colorhist::detail
