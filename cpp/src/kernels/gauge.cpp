#include "kernels/gauge.hpp"

#include "kernels/bin_table.hpp"
#include "kernels/simd/run_sums.hpp"
#include "kernels/word_rule.hpp"

namespace colorhist::detail {
namespace {

constexpr int kCells = CoarseShares::kCells;
constexpr int kVectors = BinTable::kSize / kLanes;

void bound_images(const CoarseShares* images, std::size_t count, const GaugedColor& color,
                  int* most) {
  const auto to_share = [](auto sum) {
    return (sum * CoarseShares::kUnit + (kFullCell - 1)) / kFullCell;
  };
  std::size_t done = 0;
#if COLORHIST_LANES > 1
  // An image's shares add up to little over 255, so the sum of its products fits in 16 bits.
  using Shorts = Vector<std::uint16_t>;
  constexpr int kParts = kCells / sizeof(Shorts);
  Shorts even[kParts], odd[kParts];
  for (int part = 0; part < kParts; ++part) {
    const auto pairs = load<Shorts>(color.cells + part * sizeof(Shorts));
    even[part] = pairs & 255;
    odd[part] = pairs >> 8;
  }
  for (; done + kLanes <= count; done += kLanes) {
    fetch_ahead(images + done, kLanes * sizeof(CoarseShares), kReadAhead);
    const Uints sums = run_sums<kLanes>([&](int image) {
      Shorts products{};
      for (int part = 0; part < kParts; ++part) {
        const auto pairs = load<Shorts>(images[done + image].of + part * sizeof(Shorts));
        products += (pairs & 255) * even[part] + (pairs >> 8) * odd[part];
      }
      return bits_as<Uints>(products);
    });
    store(most + done, to_share((sums & 0xffffU) + (sums >> 16)));
  }
#endif
  for (; done < count; ++done) {
    int sum = 0;
    for (int cell = 0; cell < kCells; ++cell) {
      sum += images[done].of[cell] * color.cells[cell];
    }
    most[done] = to_share(sum);
  }
}

inline Floats clamp(Floats x, GaugedColor::Ends ends) {
  return min(max(x, splat(ends.low)), splat(ends.high));
}

/// CIE94 to the color of the box that is nearest in each of lightness, chroma and hue.
inline Floats square_distance(const Colors& bins, const GaugedColor& box) {
  const Floats chroma = clamp(bins.chroma, box.chroma),
               mean = clamp(bins.root, box.root) * bins.root;
  const Floats along = bins.a * box.hue_cos + bins.b * box.hue_sin;
  const Floats across = abs(bins.b * box.hue_cos - bins.a * box.hue_sin);
  const Floats beyond = bins.chroma - (along * box.width_cos + across * box.width_sin);
  const Floats dh2 = across * box.width_cos >= along * box.width_sin
                         ? max((chroma + chroma) * beyond, Floats{})
                         : Floats{};
  const Floats dl = bins.l - clamp(bins.l, box.l), excess = bins.chroma - chroma;
  const Floats dc = min(excess, excess * box.graying);
  const Floats sc = mean * static_cast<float>(kChromaWeight) + 1.0F;
  const Floats sh = mean * static_cast<float>(kHueWeight) + 1.0F;
  const Floats sc2 = sc * sc, sh2 = sh * sh;
  return dl * dl + (dc * dc * sh2 + dh2 * sc2) / (sc2 * sh2);
}

/// From 0 to 1. ColorGauge bounds both formulas.
inline Floats part_at(Floats square, Floats spread, const GaugedColor& color) {
  const float reach2 = color.reach * color.reach;
  if (color.fades) {
    // Stopping short of 0 keeps the powers of this clear of subnormal numbers, which are slow.
    const Floats depth = 1.0F - square * (1 / reach2), twice = depth * depth;
    return depth > 0.2F ? twice * twice : Floats{};
  }
  // The squared distances of a bin's pixels spread about their mean, over a range that grows with
  // the bin and the reach.
  const Floats s = min(spread, splat(color.blur));
  const Floats part = 0.5F + (reach2 - s * s * 0.5F - square) / (s * (4 * color.reach) + 1e-3F);
  return part > 1e-3F ? min(part, splat(1.0F)) : Floats{};
}

/// Whole numbers add up exactly, in any order.
inline Floats whole(Floats x) { return convert<Floats>(convert<Ints>(x)); }

inline Floats subject_shares(const std::uint8_t* roots) {
  const auto root = convert<Floats>(convert<Ints>(load<Vector<std::uint8_t, kLanes>>(roots)));
  return whole(root * root * (kFullShare / 65025.0F) + 0.5F);
}

/// The vectors of an image's bins that are in use.
struct OpenBins {
  OpenBins(const GaugedImage& image, bool with_words) {
    const BinTable& bins = *image.bins;
    for (int first = 0; first < BinTable::kSize && bins.shares[first] != 0; first += kLanes) {
      colors[count] = bin_colors(bins, first);
      spreads[count] = bin_spreads(bins, first);
      shares[count++] = image.subject_bins == nullptr ? bin_shares(bins, first)
                                                      : subject_shares(image.subject_bins + first);
    }
    for (int v = 0; with_words && v < count; ++v) {
      words[v] = splat(1) << word_of(colors[v].l, colors[v].a, colors[v].b);
    }
  }

  int count = 0;
  Colors colors[kVectors];
  Floats spreads[kVectors], shares[kVectors];
  Ints words[kVectors];
};

using Parts = Floats[kVectors];

/// Returns the color's share, and writes how much each bin counts.
inline int measure_alone(const OpenBins& bins, const WordShares& words, const GaugedColor& color,
                         Parts& parts) {
  Floats near{};
  for (int v = 0; v < bins.count; ++v) {
    Floats part = parts[v] =
        part_at(square_distance(bins.colors[v], color), bins.spreads[v], color);
    if (color.words != 0) {
      const Ints named = bins.words[v] & static_cast<std::int32_t>(color.words);
      part = named != 0 ? part : Floats{};
      parts[v] = named != 0 ? max(part, splat(color.least)) : Floats{};
    }
    near += whole(bins.shares[v] * part);
  }
  // Words were counted on the pixels themselves, so their shares overrule the bins.
  int named = color.words == 0 ? kFullShare : 0;
  for (std::uint32_t left = color.words; left != 0; left &= left - 1) {
    named += words.of[lowest_bit(left)];
  }
  const int typical = min(static_cast<int>(sum(near)), named);
  return min(typical + static_cast<int>(color.least * static_cast<float>(named - typical)),
             kFullShare);
}

void measure_image(const GaugedImage& image, const GaugedColor* colors, std::size_t count,
                   int* alone, int* own) {
  std::uint32_t words = 0;
  for (std::size_t i = 0; i < count; ++i) {
    words |= colors[i].words;
  }
  const OpenBins bins(image, words != 0);
  Parts parts[kMaxGauged];
  for (std::size_t i = 0; i < count; ++i) {
    own[i] = alone[i] = measure_alone(bins, *image.words, colors[i], parts[i]);
  }
  if (count == 1) {
    return;
  }
  // A disputed bin goes mostly to the color that it fits best, or that has least to spare.
  float needs[kMaxGauged];
  const auto claim = [&](std::size_t i, int v) {
    const Floats square = parts[i][v] * parts[i][v];
    return square * square * needs[i];
  };
  Parts claims = {};
  for (std::size_t i = 0; i < count; ++i) {
    const float share = static_cast<float>(alone[i] + 1) / kFullShare;
    needs[i] = colors[i].amount / (share * share);
    for (int v = 0; v < bins.count; ++v) {
      claims[v] += claim(i, v);
    }
  }
  for (std::size_t i = 0; i < count; ++i) {
    Floats all{}, kept{};
    for (int v = 0; v < bins.count; ++v) {
      const Floats counted = whole(bins.shares[v] * parts[i][v]);
      all += counted;
      kept += whole(counted * (claim(i, v) / max(claims[v], splat(1e-30F))) + 0.5F);
    }
    if (const float total = sum(all); total > 0) {
      own[i] = static_cast<int>(static_cast<float>(alone[i]) * (sum(kept) / total));
    }
  }
}

}  // namespace

const GaugeKernels GaugeKernels::COLORHIST_LEVEL = {bound_images, measure_image};

}  // namespace colorhist::detail
