// Stored bytes as a fuzzer makes them: sound ones, with patterns written over stretches. A few
// bytes of input can so fill a whole part with an extreme value, which raw mutation seldom does.
#pragma once

#include <fuzzer/FuzzedDataProvider.h>

#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

#include "colorhist/colorhist.hpp"

namespace colorhist::fuzz {

using Bytes = std::vector<std::uint8_t>;
using Input = FuzzedDataProvider;

inline constexpr std::size_t kPictures = 8;
inline const Execution kOneThread{1};

inline void expect(bool holds, const char* what) {
  if (!holds) {
    std::fprintf(stderr, "expected: %s\n", what);
    std::abort();
  }
}

/// Of patchwork pictures in several shapes. Each odd one is a crop of the one before it.
inline const std::vector<Descriptor>& sound_descriptors() {
  static const std::vector<Descriptor> all = [] {
    constexpr int kSide = 128;
    std::mt19937 random(1);
    std::vector<Descriptor> made;
    for (int shape = 0; made.size() < kPictures; ++shape) {
      std::vector<std::uint32_t> patches(kSide), pixels(kSide * kSide);
      for (std::uint32_t& patch : patches) {
        patch = random() | (shape == 1 ? 0 : 255U << 24);
      }
      for (int i = 0; i < kSide * kSide; ++i) {
        pixels[i] = patches[i / kSide / 13 * 11 + i % kSide / 12];
      }
      const int width = kSide >> (shape == 2), height = kSide >> 2 * (shape == 3);
      made.push_back(describe({pixels.data(), width, height, 4, 4 * kSide}));
      made.push_back(describe({pixels.data(), width - 4, height - 2, 4, 4 * kSide}));
    }
    return made;
  }();
  return all;
}

inline void damage(Bytes& bytes, Input& input) {
  constexpr std::size_t kLongestPattern = 32;
  while (input.ConsumeIntegralInRange(0, 3) != 0) {
    const auto start = input.ConsumeIntegralInRange<std::size_t>(0, bytes.size() - 1);
    const auto length = input.ConsumeIntegralInRange<std::size_t>(1, bytes.size() - start);
    const Bytes pattern = input.ConsumeBytes<std::uint8_t>(
        input.ConsumeIntegralInRange<std::size_t>(1, kLongestPattern));
    for (std::size_t i = 0; i < length && !pattern.empty(); ++i) {
      bytes[start + i] = pattern[i % pattern.size()];
    }
  }
}

inline Descriptor damaged_descriptor(Input& input) {
  Bytes bytes =
      to_bytes(sound_descriptors()[input.ConsumeIntegralInRange<std::size_t>(0, kPictures - 1)]);
  damage(bytes, input);
  return from_bytes(kDescriptorVersion, bytes.data(), bytes.size());
}

inline void choose_level(Input& input) {
  const std::vector<std::string_view> levels = simd_levels();
  set_simd_level(levels[input.ConsumeIntegral<std::uint8_t>() % levels.size()]);
}

}  // namespace colorhist::fuzz
