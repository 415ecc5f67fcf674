#include "subject/naming.hpp"

#include <numeric>

#include "base/dispatch.hpp"
#include "kernels/subject.hpp"
#include "kernels/words.hpp"

namespace colorhist::detail {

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
  kernels<SubjectKernels>().word_odds(lab, plain.data(), colors.size, stride, odds.data());
  const auto weigh = [&](const WordChances& prior) {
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
  // A color in doubt, such as the shade in a fold, most likely has the word of the rest.
  weigh(word_shares(subject, chances));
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
