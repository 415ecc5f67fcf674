// Reads vectors of pixels from the caller's bytes. For kernel sources only.
#pragma once

#include "kernels/layout.hpp"
#include "kernels/simd/triples.hpp"
#include "kernels/simd/vectors.hpp"

namespace colorhist::detail {
namespace {

#if COLORHIST_LANES > 1
using Bytes = Vector<std::uint8_t>;

// Bytes cannot cross the 16-byte parts of a register cheaply, so each part first gets the three
// words that hold its four pixels.
struct WordsOfPart {
  static constexpr int at(int i) { return i / 4 * 3 + (i % 4 < 3 ? i % 4 : 2); }
};
struct BytesOfPixel {
  static constexpr int at(int i) { return i / 16 * 16 + i % 16 / 4 * 3 + (i % 4 < 3 ? i % 4 : 2); }
};
#endif

// The pixels at `bytes`, three bytes apart, with any alpha. Reads a whole vector of bytes.
inline Uints load_packed(const std::uint8_t* bytes) {
#if COLORHIST_LANES == 1
  return load<Uints>(bytes);
#elif defined(__SSE2__) && !defined(__SSSE3__)
  Uints pixels;  // SSE2 has no byte shuffle.
  for (int i = 0; i < kLanes; ++i) {
    pixels[i] = load<Pixel>(bytes + 3 * i);
  }
  return pixels;
#else
  const auto words = load<Uints>(bytes);
  const auto parts = bits_as<Bytes>(shuffle<WordsOfPart>(words, words));
  return bits_as<Uints>(shuffle<BytesOfPixel>(parts, parts));
#endif
}

template <int Step, bool Bgr>
struct Packing {
  static constexpr std::size_t kStep = Step;

  template <class V>
  static V ordered(V p) {
    return Bgr ? (p & 0xff00ff00U) | (p >> 16 & 0xffU) | (p & 0xffU) << 16 : p;
  }

  /// Pixels `first`, `first` + 1 and so on, with whatever follows blue as alpha.
  static Uints read(const std::uint8_t* bytes, std::size_t first) {
    const std::uint8_t* from = bytes + Step * first;
    prefetch(from, kReadAhead);
    return ordered(Step == 3 ? load_packed(from) : load<Uints>(from));
  }
};

/// Returns run(packing), for pixels that are `step` (3 or 4) bytes apart.
template <class Run>
inline auto with_packing(int step, bool bgr, Run run) {
  if (step == 3) {
    return bgr ? run(Packing<3, true>{}) : run(Packing<3, false>{});
  }
  return bgr ? run(Packing<4, true>{}) : run(Packing<4, false>{});
}

}  // namespace
}  // namespace colorhist::detail
