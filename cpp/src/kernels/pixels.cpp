#include "pixels.hpp"

#include "simd.hpp"
#include "triples.hpp"

namespace colorhist::detail {
namespace {

constexpr Pixel kOpaque = 0xff000000;

// The next span then arrives while this one is being counted.
constexpr std::size_t kReadAhead = 4096;

#if COLORHIST_LANES > 1
using Bytes = Vector<std::uint8_t>;

// Bytes cannot cross the 16-byte parts of a register cheaply, so each part first gets the three
// words that hold its four pixels.
struct WordsOfPart {
  static constexpr int at(int i) { return i / 4 * 3 + (i % 4 < 3 ? i % 4 : 2); }
};
template <int Half>
struct Widened {
  static constexpr int at(int i) { return (i % 2 * 2 + Half) * 2 * kLanes + i / 2; }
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
    prefetch(bytes + i * Step, kReadAhead);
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

// Stores each byte of `pixels` as 16 bits.
inline void store_widened(Tally* to, Uints pixels) {
#if COLORHIST_LANES == 1
  const Tally halves = (pixels & 0xffffU) | Tally{pixels >> 16} << 32;
  *to = (halves | halves << 8) & 0x00ff00ff00ff00ff;
#else
  store(to, shuffle<Widened<0> >(bits_as<Bytes>(pixels), Bytes{}));
  store(to + kLanes / 2, shuffle<Widened<1> >(bits_as<Bytes>(pixels), Bytes{}));
#endif
}

template <int Bits>
std::size_t tally_cells(const Pixel* pixels, std::size_t count, Tally* tallies,
                        WrappedTally* wrapped) {
  constexpr std::uint32_t kOnePixel = 1U << (kTallyCountShift - 48 + 24);
  constexpr std::uint32_t kLowBits = ((1U << (8 - Bits)) - 1) * 0x010101U;
  constexpr std::size_t kBlock = kTallyBlock;
  std::size_t wraps = 0;
  for (std::size_t start = 0; start < count; start += kBlock) {
    const std::size_t size = min(kBlock, count - start);
    alignas(64) std::uint32_t cells[kBlock];
    alignas(64) Tally steps[kBlock];
    for (std::size_t i = 0; i < size; i += kLanes) {
      const Uints p = load(pixels + start + i);
      store(cells + i, cell_number(p, Bits));
      store_widened(steps + i, (p & kLowBits) | kOnePixel);
    }
    const auto add = [&](std::size_t i) {
      Tally& cell = tallies[cells[i]];
      cell += steps[i];
      if (COLORHIST_RARELY(cell < steps[i])) {
        wrapped[wraps++] = {cells[i], cell};
        cell = 0;
      }
    };
    // Neighbors often share a cell, and would each wait for the last one's store.
    if (size == kBlock) {
      for (std::size_t i = 0; i < kBlock / 4; ++i) {
        COLORHIST_UNROLL
        for (std::size_t quarter = 0; quarter < kBlock; quarter += kBlock / 4) {
          add(i + quarter);
        }
      }
    } else {
      for (std::size_t i = 0; i < size; ++i) {
        add(i);
      }
    }
  }
  return wraps;
}

std::size_t tally(const Pixel* pixels, std::size_t count, int bits, Tally* tallies,
                  WrappedTally* wrapped) {
  const auto run = bits == 5 ? tally_cells<5> : bits == 6 ? tally_cells<6> : tally_cells<7>;
  return run(pixels, count, tallies, wrapped);
}

std::size_t occupied(const Tally* tallies, int bits, std::uint32_t block, std::uint32_t* cells) {
  // A block is a cube of 4×4×4 cubes of 4×4×4 cells, and most of those cubes are empty.
  constexpr std::uint32_t kCube = 64;
  std::uint32_t offsets[kCube];
  for (std::uint32_t rank = 0; rank < kCube; ++rank) {
    offsets[rank] = z_order_cell(rank, bits);
  }
  const std::uint32_t origin = z_order_cell(block, bits) << 4;
  std::size_t count = 0;
  for (const std::uint32_t cube : offsets) {
    const std::uint32_t corner = origin + (cube << 2);
    Tally any[4] = {};
    COLORHIST_UNROLL
    for (std::uint32_t row = 0; row < 16; ++row) {
      const Tally* run = tallies + corner + (row / 4 << 2 * bits) + (row % 4 << bits);
      for (int k = 0; k < 4; ++k) {
        any[k] |= run[k];
      }
    }
    if ((any[0] | any[1] | any[2] | any[3]) == 0) {
      continue;
    }
    for (std::uint32_t eighth = 0; eighth < kCube; eighth += 8) {
      COLORHIST_UNROLL
      for (std::uint32_t rank = eighth; rank < eighth + 8; ++rank) {
        const std::uint32_t cell = corner + offsets[rank];
        cells[count] = cell;
        count += tallies[cell] != 0 ? 1 : 0;
      }
    }
  }
  return count;
}

constexpr PixelKernels kKernels = {
    unpack,      unpack_gray,  pack,  round_uint16, round_floats<float>, round_floats<double>,
    apply_alpha, cell_numbers, tally, occupied};

}  // namespace

const PixelKernels PixelKernels::COLORHIST_LEVEL = kKernels;

}  // namespace colorhist::detail
