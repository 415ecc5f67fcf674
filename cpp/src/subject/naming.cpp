#include "subject/naming.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/dispatch.hpp"
#include "kernels/subject.hpp"
#include "kernels/words.hpp"

namespace colorhist::detail {
namespace {

constexpr float kSpreadUnit = 16;

// The standard deviation of L.
float lightness_spread(const SubjectSamples& subject) {
  const float* lightness = subject.colors.planes().l;
  const std::vector<float>& weights = subject.weights;
  const float mean = std::inner_product(weights.begin(), weights.end(), lightness, 0.0F);
  float squares = 0;
  for (std::size_t i = 0; i < weights.size(); ++i) {
    squares += weights[i] * (lightness[i] - mean) * (lightness[i] - mean);
  }
  return std::sqrt(squares);
}

}  // namespace

std::vector<WordChances> name_colors(const SubjectSamples& subject) {
  const ColorPlanes& colors = subject.colors.planes();
  const LabPlanes lab{colors.l, colors.a, colors.b};
  const std::size_t stride = colors.size + kPadding;
  std::vector<Label> plain(stride);
  kernels<WordKernels>().name(lab, colors.size, plain.data());
  std::vector<WordChances> chances(colors.size);
  if (subject.drawn) {
    for (std::size_t i = 0; i < colors.size; ++i) {
      chances[i][plain[i]] = 1;
    }
    return chances;
  }

  std::vector<float> odds(kColorWords * stride);
  std::array<float, kColorWords + 1> context{};
  const auto weigh = [&](const WordChances& prior) {
    kernels<SubjectKernels>().word_odds(lab, plain.data(), context.data(), colors.size, stride,
                                        odds.data());
    for (std::size_t i = 0; i < colors.size; ++i) {
      for (int word = 0; word < kColorWords; ++word) {
        chances[i][word] = prior[word] * odds[word * stride + i];
      }
      const float scale = 1 / std::accumulate(chances[i].begin(), chances[i].end(), 0.0F);
      for (float& chance : chances[i]) {
        chance *= scale;
      }
    }
  };
  WordChances even;
  even.fill(1);
  weigh(even);
  // The rest of the subject decides a color in doubt: gray is a gleam on black, or shade on white.
  const WordChances first = word_shares(subject, chances);
  std::transform(first.begin(), first.end(), context.begin(),
                 [](float share) { return std::sqrt(share); });
  context.back() = lightness_spread(subject) / kSpreadUnit;
  weigh(first);
  return chances;
}

WordChances word_shares(const SubjectSamples& subject, const std::vector<WordChances>& chances) {
  WordChances shares{};
  for (std::size_t i = 0; i < chances.size(); ++i) {
    for (int word = 0; word < kColorWords; ++word) {
      shares[word] += subject.weights[i] * chances[i][word];
    }
  }
  return shares;
}

}  // namespace colorhist::detail
