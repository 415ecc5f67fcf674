#include "pixels.hpp"

#include "simd.hpp"
#include "triples.hpp"

namespace colorhist::detail {
namespace {

constexpr Pixel kOpaque = 0xff000000;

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

template <class V>
inline V swap_red_and_blue(V p) {
  return (p & 0xff00ff00U) | (p >> 16 & 0xffU) | (p & 0xffU) << 16;
}

template <int Step, bool Bgr>
void unpack_as(const std::uint8_t* bytes, std::size_t count, bool alpha, Pixel* pixels) {
  const Pixel fill = alpha ? 0 : kOpaque;
  const auto finish = [&](auto p) { return (Bgr ? swap_red_and_blue(p) : p) | fill; };
  const std::size_t readable = count * Step - (Step == 4 && !alpha ? 1 : 0);
  std::size_t i = 0;
  for (; i * Step + sizeof(Uints) <= readable; i += kLanes) {
    store(pixels + i, finish(Step == 3 ? load_packed(bytes + 3 * i) : load<Uints>(bytes + 4 * i)));
  }
  for (; i < count; ++i) {
    const std::uint8_t* p = bytes + i * Step;
    pixels[i] = finish(Pixel{p[0]} | p[1] << 8 | p[2] << 16 | (alpha ? Pixel{p[3]} << 24 : 0));
  }
}

void unpack(const std::uint8_t* bytes, std::size_t count, int step, bool bgr, bool alpha,
            Pixel* pixels) {
  const auto run = step == 3 ? (bgr ? unpack_as<3, true> : unpack_as<3, false>)
                             : (bgr ? unpack_as<4, true> : unpack_as<4, false>);
  run(bytes, count, alpha, pixels);
}

// The plain loops below are simple enough for every compiler to vectorize.

void unpack_gray(const std::uint8_t* __restrict bytes, std::size_t count,
                 Pixel* __restrict pixels) {
  for (std::size_t i = 0; i < count; ++i) {
    pixels[i] = bytes[i] * 0x010101U | kOpaque;
  }
}

void pack(const Pixel* __restrict pixels, std::size_t count, std::uint8_t* __restrict bytes) {
  for (std::size_t i = 0; i + 1 < count; ++i) {
    store(bytes + 3 * i, pixels[i]);
  }
  std::memcpy(bytes + 3 * (count - 1), pixels + count - 1, 3);
}

bool round_uint16(const void* __restrict samples, std::size_t count,
                  std::uint8_t* __restrict bytes) {
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint32_t value = load<std::uint16_t>(static_cast<const char*>(samples) + 2 * i);
    bytes[i] = static_cast<std::uint8_t>((value * 255 + 32895) >> 16);  // The nearest to value/257.
  }
  return true;
}

template <class T>
bool round_floats(const void* samples, std::size_t count, std::uint8_t* __restrict bytes) {
  constexpr std::size_t kBlock = 256;
  std::uint32_t valid = ~0U;
  for (std::size_t start = 0; start < count; start += kBlock) {
    const std::size_t size = min(kBlock, count - start);
    float values[kBlock + kLanes];
    std::int32_t rounded[kBlock];
    for (std::size_t i = 0; i < size; ++i) {
      values[i] =
          static_cast<float>(load<T>(static_cast<const char*>(samples) + (start + i) * sizeof(T)));
    }
    store(values + size, Floats{});
    for (std::size_t i = 0; i < size; i += kLanes) {
      const Floats value = load(values + i);
      const auto in_range = abs(value - 0.5F) <= 0.5F + kFloatSlack;
      valid &= true_lanes(in_range);
      store(rounded + i, convert<Ints>(in_range ? value * 255.0F + 0.5F : Floats{}));
    }
    for (std::size_t i = 0; i < size; ++i) {
      bytes[start + i] = static_cast<std::uint8_t>(rounded[i]);
    }
  }
  return valid == (1U << kLanes) - 1;
}

bool apply_alpha(const Pixel* __restrict pixels, std::size_t count, std::uint32_t full,
                 std::uint32_t* __restrict coverage) {
  std::uint32_t differences = 0;
  for (std::size_t i = 0; i < count; ++i) {
    coverage[i] *= pixels[i] >> 24;
    differences |= coverage[i] ^ full;
  }
  return differences == 0;
}

inline Uints cell_number(Uints p, int bits) {
  const std::uint32_t top = (1U << bits) - 1;
  return (p >> (8 - bits) & top) << 2 * bits | (p >> (16 - bits) & top) << bits |
         (p >> (24 - bits) & top);
}

void cell_numbers(const Pixel* pixels, std::size_t count, int bits, Label* cells) {
  for (std::size_t i = 0; i < count; i += kLanes) {
    store(cells + i, cell_number(load(pixels + i), bits));
  }
}

std::size_t tally(const Pixel* pixels, std::size_t count, int bits, Tally* tallies,
                  WrappedTally* wrapped) {
  constexpr std::size_t kBlock = 512;
  constexpr std::uint32_t kOnePixel = 1U << (kTallyCountShift - 48 + 24);
  const std::uint32_t low_bits = ((1U << (8 - bits)) - 1) * 0x010101U;
  std::size_t wraps = 0;
  for (std::size_t start = 0; start < count; start += kBlock) {
    const std::size_t size = min(kBlock, count - start);
    std::uint32_t cells[kBlock];
    std::uint8_t fields[4 * kBlock];
    std::uint16_t steps[4 * kBlock];
    for (std::size_t i = 0; i < size; i += kLanes) {
      const Uints p = load(pixels + start + i);
      store(cells + i, cell_number(p, bits));
      store(fields + 4 * i, (p & low_bits) | kOnePixel);
    }
    for (std::size_t i = 0; i < 4 * size; ++i) {
      steps[i] = fields[i];
    }
    const auto add = [&](std::size_t i) {
      const auto step = load<Tally>(steps + 4 * i);
      Tally& cell = tallies[cells[i]];
      cell += step;
      if (COLORHIST_RARELY(cell < step)) {
        wrapped[wraps++] = {cells[i], cell};
        cell = 0;
      }
    };
    // Neighbors often share a cell, and would each wait for the last one's store.
    const std::size_t quarter = size / 4;
    for (std::size_t i = 0; i < quarter; ++i) {
      add(i);
      add(i + quarter);
      add(i + 2 * quarter);
      add(i + 3 * quarter);
    }
    for (std::size_t i = 4 * quarter; i < size; ++i) {
      add(i);
    }
  }
  return wraps;
}

constexpr PixelKernels kKernels = {unpack,       unpack_gray,         pack,
                                   round_uint16, round_floats<float>, round_floats<double>,
                                   apply_alpha,  cell_numbers,        tally};

}  // namespace

const PixelKernels PixelKernels::COLORHIST_LEVEL = kKernels;

}  // namespace colorhist::detail
