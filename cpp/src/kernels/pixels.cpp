#include "kernels/pixels.hpp"

#include "kernels/simd/packed.hpp"
#include "kernels/simd/vectors.hpp"

namespace colorhist::detail {
namespace {

constexpr Pixel kOpaque = 0xff000000;

void unpack(const std::uint8_t* bytes, std::size_t count, int step, bool bgr, bool alpha,
            Pixel* pixels) {
  with_packing(step, bgr, [=](auto packing) {
    constexpr std::size_t kStep = decltype(packing)::kStep;
    const Pixel fill = alpha ? 0 : kOpaque;
    const std::size_t readable = count * kStep - (kStep == 4 && !alpha ? 1 : 0);
    std::size_t i = 0;
    for (; i * kStep + sizeof(Uints) <= readable; i += kLanes) {
      store(pixels + i, packing.read(bytes, i) | fill);
    }
#if defined(COLORHIST_X86) && COLORHIST_LANES == 16
    // A masked load touches only the bytes that exist.
    for (; i < count; i += kLanes) {
      std::uint8_t rest[sizeof(Uints)];
      store(rest,
            _mm512_maskz_loadu_epi8(_bzhi_u64(~0ULL, readable - i * kStep), bytes + i * kStep));
      _mm512_mask_storeu_epi32(pixels + i, _bzhi_u32(0xffff, count - i),
                               bits_as<__m512i>(packing.read(rest, 0) | fill));
    }
#endif
    for (; i < count; ++i) {
      const std::uint8_t* p = bytes + i * kStep;
      pixels[i] = packing.ordered(Pixel{p[0]} | p[1] << 8 | p[2] << 16) |
                  (alpha ? Pixel{p[3]} << 24 : fill);
    }
  });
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

#if COLORHIST_LANES > 1
template <int Half>
struct Widened {
  static constexpr int at(int i) {
    return i % 2 * 4 * kLanes + i / 16 * 16 + Half * 8 + i % 16 / 2;
  }
};
#endif

// Stores each byte of `pixels` as 16 bits, with each pixel in its slot.
inline void store_widened(Tally* to, Uints pixels) {
#if COLORHIST_LANES == 1
  const Tally halves = (pixels & 0xffffU) | Tally{pixels >> 16} << 32;
  *to = (halves | halves << 8) & 0x00ff00ff00ff00ff;
#else
  store(to, shuffle<Widened<0> >(bits_as<Bytes>(pixels), Bytes{}));
  store(to + kLanes / 2, shuffle<Widened<1> >(bits_as<Bytes>(pixels), Bytes{}));
#endif
}

// Neighbors often share a cell, and would each wait for the last one's store. So four distant parts
// of the pixels take turns, and the next vectors are made ready while the last are being added.
template <class Layout, int FixedBits>
std::size_t tally_as(const std::uint8_t* bytes, std::size_t count, int any_bits, Tally* tallies,
                     WrappedTally* wrapped) {
  const int bits = FixedBits != 0 ? FixedBits : any_bits;
  constexpr std::uint32_t kOnePixel = 1U << (kTallyCountShift - 48 + 24);
  constexpr std::size_t kParts = 4;
  struct alignas(64) Batch {
    Tally steps[kParts * kLanes];
    std::uint32_t cells[kParts * kLanes];
  };
  const std::uint32_t low_bits = ((1U << (8 - bits)) - 1) * 0x010101U;
  const auto prepare = [&](std::size_t first, Batch& batch, std::size_t place) COLORHIST_INLINE {
    const Uints p = Layout::read(bytes, first);
    store(batch.cells + place, cell_number(p, bits));
    store_widened(batch.steps + place, (p & low_bits) | kOnePixel);
    return p;
  };
  WrappedTally* next = wrapped;
  const auto add = [&](const Batch& batch, std::size_t first, int lane) COLORHIST_INLINE {
    const Tally step = batch.steps[first + slot_of(lane)];
    const Tally sum = tallies[batch.cells[first + lane]] += step;
    if (COLORHIST_RARELY(sum < step)) {
      // Reading the cell again spares the usual case a register.
      const std::uint32_t cell = pinned(&batch)->cells[first + lane];
      *next++ = {cell, tallies[cell]};
      tallies[cell] = 0;
    }
  };

  // Where the image is flat even the parts would wait, so each vector is added as a whole.
  const auto add_flat = [&](const Batch& batch, std::size_t first) {
    Tally& cell = tallies[batch.cells[first]];
    if (const Tally sum = cell + batch.steps[first] * kLanes; sum > cell) {
      cell = sum;
    } else {
      for (int lane = 0; lane < kLanes; ++lane) {
        add(batch, first, 0);
      }
    }
  };

  Batch batches[2];
  bool flat = false;
  const std::size_t length = count / (kParts * kLanes) * kLanes;
  for (std::size_t i = 0, turn = 0; i <= length; i += kLanes, turn ^= 1) {
    const bool was_flat = flat;
    if (i < length) {
      Uints changes{};
      COLORHIST_UNROLL
      for (std::size_t part = 0; part < kParts; ++part) {
        const Uints p = prepare(part * length + i, batches[turn], part * kLanes);
        changes |= p ^ Lanes<Pixel>(p).at[0];
      }
      flat = true_lanes(changes << 8 != 0U) == 0;
    }
    if (was_flat) {
      for (std::size_t part = 0; part < kParts; ++part) {
        add_flat(batches[turn ^ 1], part * kLanes);
      }
    } else if (i > 0) {
      const Batch& ready = *pinned(&batches[turn ^ 1]);
      COLORHIST_UNROLL
      for (int lane = 0; lane < kLanes; ++lane) {
        COLORHIST_UNROLL
        for (std::size_t part = 0; part < kParts; ++part) {
          add(ready, part * kLanes, lane);
        }
      }
    }
  }
  for (std::size_t i = kParts * length; i < count; i += kLanes) {
    prepare(i, batches[0], 0);
    for (std::size_t lane = 0; lane < min(std::size_t{kLanes}, count - i); ++lane) {
      add(batches[0], 0, static_cast<int>(lane));
    }
  }
  return next - wrapped;
}

std::size_t tally(PackedPixels pixels, std::size_t count, int bits, Tally* tallies,
                  WrappedTally* wrapped) {
  return with_packing(pixels.step, pixels.bgr, [&](auto packing) {
    const auto run = bits == 5 ? tally_as<decltype(packing), 5> : tally_as<decltype(packing), 0>;
    return run(pixels.bytes, count, bits, tallies, wrapped);
  });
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
