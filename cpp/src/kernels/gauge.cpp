#include "kernels/gauge.hpp"

#include "kernels/bin_table.hpp"
#include "kernels/simd/products.hpp"
#include "kernels/word_rule.hpp"

namespace colorhist::detail {
namespace {

constexpr int kCells = CoarseShares::kCells;
constexpr int kVectors = BinTable::kSize / kLanes;

void bound_images(const CoarseShares* images, std::size_t count, const GaugedColor& color,
                  const int* limits, int* most) {
  const auto to_share = [](auto sum) {
    constexpr int kScale = (CoarseShares::kUnit << 10) / kFullCell + 1;
    return (sum * kScale + 1023) >> 10;
  };
  std::size_t done = 0;
#if COLORHIST_LANES > 1
  // An image's shares add up to little over 255, so the sum of its products fits in 16 bits.
  constexpr std::size_t kParts = kCells / sizeof(Words);
  Words weights[kParts];
  std::memcpy(weights, color.cells, sizeof weights);
  for (; done + kLanes <= count; done += kLanes) {
    fetch_ahead(images + done, kLanes * sizeof(CoarseShares), kReadAhead);
    const Uints sums = lane_sums([&](int image) {
      Words products{};
      for (std::size_t part = 0; part < kParts; ++part) {
        products += byte_products(load<Words>(images[done + image].of + part * sizeof(Words)),
                                  weights[part]);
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
  for (std::size_t i = 0; limits != nullptr && i < count; i += kLanes) {
    store(most + i, min(load(most + i), load(limits + i)));
  }
}

/// CIE94 to the color of the box that is nearest in each of lightness, chroma and hue. For a box
/// that is a `Point` there is a quicker way, whose last bits depend on the level.
template <bool Point = false>
inline Floats square_distance(const Colors& bins, const GaugedColor& box) {
  const auto nearest = [](Floats x, GaugedColor::Ends ends) {
    return Point ? splat(ends.low) : min(max(x, splat(ends.low)), splat(ends.high));
  };
  const Floats chroma = nearest(bins.chroma, box.chroma), root = nearest(bins.root, box.root);
  const Floats along = add_product<Point>(bins.a, splat(box.hue_cos), bins.b * box.hue_sin);
  Floats beyond = bins.chroma - along;
  if constexpr (!Point) {
    const Floats across = abs(bins.b * box.hue_cos - bins.a * box.hue_sin);
    beyond = across * box.width_cos >= along * box.width_sin
                 ? bins.chroma - (along * box.width_cos + across * box.width_sin)
                 : Floats{};
  }
  const Floats dh2 = chroma * (2 * box.turning * box.turning) * beyond;
  const Floats dl = bins.l - nearest(bins.l, box.l), excess = bins.chroma - chroma;
  const Floats dc = Point ? excess : min(excess, excess * box.graying);
  const Floats sc =
      add_product<Point>(root * static_cast<float>(kChromaWeight), bins.root, splat(1.0F));
  const Floats sh =
      add_product<Point>(root * static_cast<float>(kHueWeight), bins.root, splat(1.0F));
  const Floats sc2 = sc * sc, sh2 = sh * sh;
  return add_product<Point>(dl, dl, add_product<Point>(dc * dc, sh2, dh2 * sc2) / (sc2 * sh2));
}

/// How bins count less with their squared distance, down to nothing at the `edge`.
/// ColorGauge bounds this.
struct Ramp {
  Ramp() = default;
  Ramp(Floats spread, const GaugedColor& color) : edge(splat(color.reach * color.reach)) {
    // The squared distances of a bin's pixels spread about their mean, over a range that grows
    // with the bin and the reach.
    const Floats s = min(spread, splat(color.blur));
    const Floats width = color.fades ? edge : s * (4 * color.reach) + 1e-3F;
    edge += color.fades ? Floats{} : (width - s * s) * 0.5F;
    slope = 1.0F / width;
  }

  Floats depth(Floats square) const {
    return min(max((edge - square) * slope, Floats{}), splat(1.0F));
  }

  Floats edge, slope;
};

inline Floats fourth_power(Floats x) { return (x * x) * (x * x); }

/// Whole numbers add up exactly, in any order.
inline Floats whole(Floats x) { return convert<Floats>(convert<Ints>(x)); }

inline Floats subject_shares(const std::uint8_t* roots) {
  const auto root = convert<Floats>(convert<Ints>(
      convert<Vector<std::uint16_t, kLanes>>(load<Vector<std::uint8_t, kLanes>>(roots))));
  return whole(root * root * (kFullShare / 65025.0F) + 0.5F);
}

inline Floats cost_of(Floats share, const Demand& demand) {
  const Floats counted = min(share, splat(demand.cap)) + demand.trace;
  return share < demand.least ? splat(kOut) : demand.weight / (counted * counted);
}

void charge_rows(const int* shares, std::size_t count, const Demand& given, float* budgets) {
  const Demand demand = given;
  for (std::size_t i = 0; i < count; i += kLanes) {
    store(budgets + i, load(budgets + i) - cost_of(convert<Floats>(load(shares + i)), demand));
  }
}

/// kSiftedBins bins of each of kLanes images. Each step has a loop of its own, since one long chain
/// of roots and divisions would leave the CPU nothing to overlap.
class Batch {
 public:
  /// The bins of `later` are fetched bit by bit, since the CPU drops some of a burst.
  Batch(const BinTable* tables, const Subject* subjects, int first, const std::uint32_t* rows,
        const std::uint32_t* later) {
    for (int i = 0; i < kLanes; ++i) {
      prefetch(tables[later[i]].colors + first);
      prefetch(tables[later[i]].shares + first);
      const BinTable& table = tables[rows[i]];
      for (int v = 0, bin = first; v < kDepth; ++v, bin += kLanes) {
        Bins& bins = vectors_[i][v];
        bins.colors = bin_colors(table, bin);
        bins.spreads = bin_spreads(table, bin);
        bins.shares = subjects == nullptr ? bin_shares(table, bin)
                                          : subject_shares(subjects[rows[i]].bins + bin);
      }
    }
  }

  Floats shares() const {
    return total([](const Bins&) { return splat(1.0F); });
  }

  /// The most that these bins count for a color, whatever their words.
  Floats most(const GaugedColor& color) {
    if (ramp_of_ == nullptr || color.reach != ramp_of_->reach || color.blur != ramp_of_->blur) {
      ramp_of_ = &color;
      each([&](Bins& bins) {
        bins.ramp = {bins.spreads, color};
        bins.ramp.edge += kGaugeRounding;
      });
    }
    if (color.is_point) {
      each([box = color](Bins& bins) { bins.square = square_distance<true>(bins.colors, box); });
    } else {
      each([box = color](Bins& bins) { bins.square = square_distance(bins.colors, box); });
    }
    const auto cut = [](const Bins& bins) { return bins.ramp.depth(bins.square); };
    const auto faded = [cut](const Bins& bins) { return fourth_power(cut(bins)); };
    return (color.fades ? total(faded) : total(cut)) + 1.0F;
  }

 private:
  static constexpr int kDepth = kSiftedBins / kLanes;

  struct Bins {
    Colors colors;
    Floats spreads, shares, square;
    Ramp ramp;
  };

  template <class Visit>
  void each(Visit visit) {
    for (auto& image : vectors_) {
      for (Bins& bins : image) {
        visit(bins);
      }
    }
  }

  template <class Part>
  Floats total(Part part) const {
    return lane_sums([&](int i) COLORHIST_INLINE {
      Floats sum{};
      for (int v = 0; v < kDepth; ++v) {
        sum = fused(part(vectors_[i][v]), vectors_[i][v].shares, sum);
      }
      return sum;
    });
  }

  Bins vectors_[kLanes][kDepth];
  const GaugedColor* ramp_of_ = nullptr;
};

inline Floats gather(const int* values, const std::uint32_t* rows) {
  std::int32_t found[kLanes];
  for (int i = 0; i < kLanes; ++i) {
    found[i] = values[rows[i]];
  }
  return convert<Floats>(load(found));
}

std::size_t sift_rows(const BinTable* tables, const Subject* subjects, int first,
                      const GaugedColor* colors, std::size_t color_count, const Sieve& sieve,
                      std::uint32_t* rows, std::size_t count) {
  // Shares are rounded, so those of the bins can pass the whole, and a subject's by more.
  const float all = subjects == nullptr ? kFullShare + BinTable::kSize : 1.04F * kFullShare;
  constexpr std::size_t kLead = kPadding - kLanes;
  for (std::size_t n = count; n < count + kPadding; ++n) {
    rows[n] = rows[count - 1];
  }
  // Looking up many pages at once is far quicker than waiting for each in its turn.
  for (std::size_t n = 0; n < (first == 0 ? count : min(count, kLead)); ++n) {
    prefetch(tables[rows[n]].colors + first);
  }
  std::size_t kept = 0;
  for (std::size_t start = 0; start < count; start += kLanes) {
    const Lanes<std::uint32_t> own(load(rows + start));
    const auto add_to = [&](int* sums, Floats more) {
      const Floats total = first == 0 ? more : more + gather(sums, own.at);
      const Lanes<std::int32_t> whole(convert<Ints>(total));
      for (int i = 0; i < kLanes; ++i) {
        sums[own.at[i]] = whole.at[i];
      }
      return total;
    };
    Batch batch(tables, subjects, first, own.at, rows + start + kLead);
    const Floats unread =
        max(all - add_to(sieve.near + color_count * sieve.stride, batch.shares()), Floats{});
    Floats costs{};
    for (std::size_t c = 0; c < color_count; ++c) {
      const Floats most = gather(sieve.most + c * sieve.stride, own.at);
      const float least = colors[c].least;
      const Floats near =
          least == 1
              ? most
              : min(add_to(sieve.near + c * sieve.stride, batch.most(colors[c])) + unread, most);
      costs += cost_of(near + least * (most - near), sieve.demands[c]);
    }
    const std::uint32_t passed = true_lanes(costs <= sieve.budget);
    for (std::size_t i = 0; i < min<std::size_t>(kLanes, count - start); ++i) {
      rows[kept] = own.at[i];
      kept += passed >> i & 1U;
    }
  }
  return kept;
}

/// The vectors of an image's bins that are in use.
struct OpenBins {
  explicit OpenBins(const GaugedImage& image) {
    const BinTable& bins = *image.bins;
    for (int first = 0; first < BinTable::kSize && bins.shares[first] != 0; first += kLanes) {
      colors[count] = bin_colors(bins, first);
      spreads[count] = bin_spreads(bins, first);
      shares[count++] = image.subject_bins == nullptr ? bin_shares(bins, first)
                                                      : subject_shares(image.subject_bins + first);
    }
  }

  /// A bit for each bin's word. They take long to find, and most vectors are never asked.
  Ints words(int v) {
    if ((named >> v & 1U) == 0) {
      named |= std::uint64_t{1} << v;
      word_bits[v] = splat(1) << word_of(colors[v].l, colors[v].a, colors[v].b);
    }
    return word_bits[v];
  }

  int count = 0;
  Colors colors[kVectors];
  Floats spreads[kVectors], shares[kVectors];
  Ints word_bits[kVectors];
  std::uint64_t named = 0;
};

using Parts = Floats[kVectors];

/// Returns the color's share, and writes how much each bin counts.
inline int measure_alone(OpenBins& bins, const WordShares& words, const GaugedColor& color,
                         Parts& parts) {
  for (int v = 0; v < bins.count; ++v) {
    const Floats depth = Ramp(bins.spreads[v], color).depth(square_distance(bins.colors[v], color));
    const Floats part = color.fades ? fourth_power(depth) : depth;
    parts[v] = part > kLeastPart ? part : Floats{};
  }
  Floats near{};
  for (int v = 0; v < bins.count; ++v) {
    Floats part = parts[v];
    if (color.checks_bins && true_lanes(part + color.least > 0.0F) != 0) {
      const Ints named = bins.words(v) & static_cast<std::int32_t>(color.words);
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
  OpenBins bins(image);
  Parts parts[kMaxGauged];
  for (std::size_t i = 0; i < count; ++i) {
    own[i] = alone[i] = measure_alone(bins, *image.words, colors[i], parts[i]);
  }
  if (count == 1) {
    return;
  }
  // A disputed bin goes mostly to the color that it fits best, or that has least to spare.
  float needs[kMaxGauged];
  const auto claim = [&](std::size_t i, int v) { return fourth_power(parts[i][v]) * needs[i]; };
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
      own[i] = max(own[i], min(alone[i], 1));
    }
  }
}

}  // namespace

const GaugeKernels GaugeKernels::COLORHIST_LEVEL = {bound_images, charge_rows, sift_rows,
                                                    measure_image};

}  // namespace colorhist::detail
