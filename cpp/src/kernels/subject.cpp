#include "kernels/subject.hpp"

#include "colorhist/contents.hpp"
#include "kernels/simd/vectors.hpp"
#include "kernels/subject_weights.hpp"

namespace colorhist::detail {
namespace {

void find_bends(const Pixel* pixels, std::ptrdiff_t width, std::size_t count, std::int32_t* bends) {
  for (std::size_t i = 0; i < count; i += kLanes) {
    const Pixel* at = pixels + i;
    Ints widest{};
    COLORHIST_UNROLL
    for (int k = 0; k < 3; ++k) {
      const Ints twice = 2 * channel(load(at), k);
      const Ints across = channel(load(at - 1), k) + channel(load(at + 1), k);
      const Ints down = channel(load(at - width), k) + channel(load(at + width), k);
      widest = max(widest, max(max(across, down) - twice, twice - min(across, down)));
    }
    store(bends + i, min(widest, splat(255)));
  }
}

// About e to the power x, for x up to 0, and never 0.
inline Floats falling_exp(Floats x) {
  constexpr int kSquarings = 8;
  constexpr float kLowest = -20;
  Floats power = 1.0F + max(x, splat(kLowest)) * (1.0F / (1 << kSquarings));
  for (int i = 0; i < kSquarings; ++i) {
    power *= power;
  }
  return power;
}

void find_odds(LabPlanes colors, const Label* plain, const float* context, std::size_t count,
               std::size_t stride, float* odds) {
  // Chroma is squeezed around this, since words change fastest near gray.
  constexpr float kHalfChroma = 12;
  float biases[kColorWords] = {};
  for (int word = 0; word < kColorWords; ++word) {
    for (int k = 0; k <= kColorWords; ++k) {
      biases[word] += kContextWeights[word][k] * context[k];
    }
  }
  for (std::size_t i = 0; i < count; i += kLanes) {
    const Floats a = load(colors.a + i), b = load(colors.b + i), chroma = sqrt(a * a + b * b);
    const Floats scale = 1.0F / (chroma + kHalfChroma), t = load(colors.l + i) / 50.0F - 1.0F;
    const Floats u = a * scale, v = b * scale, c = (chroma - kHalfChroma) * scale;
    const Floats u2 = u * u - v * v, v2 = 2.0F * u * v, t2 = t * t;
    // Powers of lightness and chroma, and the first three harmonics of hue.
    const Floats terms[] = {splat(1.0F),    u,      v,      c,      u2,     v2,    t,
                            t * u,          t * v,  t * c,  t * u2, t * v2, t2,    t2 * u,
                            t2 * v,         t2 * c, t2 * t, u * c,  v * c,  c * c, u * u2 - v * v2,
                            u * v2 + v * u2};
    constexpr int kTerms = sizeof terms / sizeof terms[0];
    static_assert(sizeof kWordWeights == sizeof(float) * kColorWords * kTerms);
    Floats logs[kColorWords], most{};
    for (int word = 0; word < kColorWords; ++word) {
      logs[word] = biases[word] + (load(plain + i) == word ? splat(kPlainWordBonus) : Floats{});
      for (int k = 0; k < kTerms; ++k) {
        logs[word] += kWordWeights[word][k] * terms[k];
      }
      most = word == 0 ? logs[word] : max(most, logs[word]);
    }
    for (int word = 0; word < kColorWords; ++word) {
      store(odds + word * stride + i, falling_exp(logs[word] - most));
    }
  }
}

}  // namespace

const SubjectKernels SubjectKernels::COLORHIST_LEVEL = {find_bends, find_odds};

}  // namespace colorhist::detail
