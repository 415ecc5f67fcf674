#include "kernels/labels.hpp"

#include "kernels/grid_rules.hpp"
#include "kernels/simd/vectors.hpp"

namespace colorhist::detail {
namespace {

template <class Rule>
void by_rule(const Pixel* pixels, std::size_t count, const int* intervals, Label* labels) {
  const Rule rule(intervals);
  for (std::size_t i = 0; i < count; i += kLanes) {
    store(labels + i, rule(load(pixels + i)));
  }
}

void lab(LabPlanes colors, std::size_t count, const int* intervals, Label* labels) {
  const Axes axes(intervals);
  for (std::size_t i = 0; i < count; i += kLanes) {
    // A hair below 0 truncates to 0.
    const auto position = [&](const float* plane, int k) {
      return (load(plane + i) - static_cast<float>(kGamutLow[k])) *
             (axes.n[k] / static_cast<float>(kGamutHigh[k] - kGamutLow[k]));
    };
    store(labels + i,
          axes.label(position(colors.l, 0), position(colors.a, 1), position(colors.b, 2)));
  }
}

void look_up(const Label* table, std::size_t count, Label* labels) {
  std::size_t i = 0;
  for (; i + 8 <= count; i += 8) {
    for (std::size_t k = i; k < i + 8; ++k) {
      labels[k] = table[labels[k]];
    }
  }
  for (; i < count; ++i) {
    labels[i] = table[labels[i]];
  }
}

// The low six bits of each channel choose an entry, so that similar colors share cache lines. It
// holds the other six bits, a bit to say that it is in use, and above those the label.
constexpr int kTagBits = 7;

template <class V>
inline V entry_of(V p) {
  return (p & 0x3fU) | (p >> 2 & 0xfc0U) | (p >> 4 & 0x3f000U);
}

template <class V>
inline V tag_of(V p) {
  return (p >> 6 & 3U) | (p >> 12 & 0xcU) | (p >> 18 & 0x30U) | 0x40U;
}

std::size_t recall(const Label* known, const Pixel* pixels, std::size_t count, Label* labels,
                   Pixel* others, std::uint32_t* places) {
  constexpr std::size_t kBlock = 256;
  std::size_t missing = 0;
  for (std::size_t start = 0; start < count; start += kBlock) {
    const std::size_t size = min(kBlock, count - start);
    alignas(64) Label found[kBlock];
    for (std::size_t i = 0; i < size; i += kLanes) {
      store(found + i, entry_of(load(pixels + start + i)));
    }
    look_up(known, size, found);
    for (std::size_t first = 0; first < size; first += kGroup) {
      const std::size_t end = min(first + kGroup, size);
      std::uint32_t unknown = 0;
      for (std::size_t i = first; i < end; i += kLanes) {
        const auto entries = load<Uints>(found + i);
        const Uints tags = entries & ((1U << kTagBits) - 1);
        unknown |= true_lanes(tags != tag_of(load(pixels + start + i))) << (i - first);
        store(found + i, entries >> kTagBits);
      }
      for (unknown &= ~0U >> (first + kGroup - end); unknown != 0; unknown &= unknown - 1) {
        const std::size_t place = start + first + lowest_bit(unknown);
        others[missing] = pixels[place];
        places[missing++] = static_cast<std::uint32_t>(place);
      }
    }
    std::memcpy(labels + start, found, size * sizeof(Label));
  }
  return missing;
}

void remember(const Pixel* colors, const Label* labels, std::size_t count, Label* known) {
  for (std::size_t i = 0; i < count; ++i) {
    known[entry_of(colors[i])] = labels[i] << kTagBits | static_cast<Label>(tag_of(colors[i]));
  }
}

constexpr LabelKernels kKernels = {by_rule<RgbRule>, by_rule<HsvRule>, lab,
                                   look_up,          recall,           remember};

}  // namespace

const LabelKernels LabelKernels::COLORHIST_LEVEL = kKernels;

}  // namespace colorhist::detail
