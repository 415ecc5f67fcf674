#include "kernels/texture.hpp"

#include "kernels/simd/vectors.hpp"

namespace colorhist::detail {
namespace {

constexpr float kPercent = 100.0F / 255;

void add_pixels(const Pixel* pixels, const std::uint32_t* __restrict coverage, std::size_t count,
                float weight, float* __restrict sums) {
  const auto* __restrict bytes = reinterpret_cast<const std::uint8_t*>(pixels);
  if (coverage == nullptr) {
    for (std::size_t i = 0; i < 4 * count; ++i) {
      sums[i] += weight * static_cast<float>(bytes[i]);
    }
    return;
  }
  for (std::size_t i = 0; i < count; ++i) {
    const float part = weight * static_cast<float>(static_cast<std::int32_t>(coverage[i]));
    const Pixel opaque = pixels[i] | 0xff000000;
    for (std::size_t k = 0; k < 4; ++k) {
      sums[4 * i + k] +=
          part * static_cast<float>(static_cast<std::int32_t>(opaque >> 8 * k & 255));
    }
  }
}

bool round_pixels(const float* __restrict sums, std::size_t count, float most,
                  Pixel* __restrict pixels) {
  const auto byte = [](float value) {
    return static_cast<Pixel>(static_cast<std::int32_t>(value + 0.5F));
  };
  const float to_alpha = 255 / most;
  Pixel common = ~0U;
  for (std::size_t i = 0; i < count; ++i) {
    const float* sum = sums + 4 * i;
    const float scale = 255 / (sum[3] + 1e-30F);
    pixels[i] = byte(sum[0] * scale) | byte(sum[1] * scale) << 8 | byte(sum[2] * scale) << 16 |
                byte(sum[3] * to_alpha) << 24;
    common &= pixels[i];
  }
  return common >> 24 == 255;
}

void split(const Pixel* pixels, const TexturePlanes& planes) {
  for (std::size_t i = 0; i < planes.size; i += kLanes) {
    const Uints p = load(pixels + i);
    const auto value = [p](int k) { return convert<Floats>(channel(p, k)); };
    const Floats r = value(0), g = value(1), b = value(2);
    store(planes.luma + i, (r * 77.0F + g * 150.0F + b * 29.0F) * (1.0F / 256));
    store(planes.red_green + i, r - g);
    store(planes.yellow_blue + i, (r + g) * 0.5F - b);
    store(planes.cover + i, value(3) / 255.0F);
  }
}

// The eight neighbors of the pixels from i on, minus those pixels.
struct Differences {
  Differences(const TexturePlanes& planes, const float* plane, std::size_t i) {
    const Floats center = load(plane + i);
    const auto at = [&](std::ptrdiff_t rows, std::ptrdiff_t columns) {
      const std::ptrdiff_t offset = rows * planes.stride + columns;
      return (load(plane + i + offset) - center) * load(planes.cover + i + offset);
    };
    n = at(-1, 0), ne = at(-1, 1), e = at(0, 1), se = at(1, 1);
    s = at(1, 0), sw = at(1, -1), w = at(0, -1), nw = at(-1, -1);
  }

  // 64 times the square of the Sobel gradient.
  Floats gradient() const {
    const Floats x = (ne + se + e * 2.0F) - (nw + sw + w * 2.0F);
    const Floats y = ((sw + se) + s * 2.0F) - ((nw + ne) + n * 2.0F);
    return x * x + y * y;
  }

  Floats n, ne, e, se, s, sw, w, nw;
};

// The scale covers four doublings of `percent` + 1/2, from 1 up.
inline Ints step_of(Floats percent) {
  const Floats steps = log(percent + 0.5F) * (kLastStep / (4 * 0.69314718F));
  return convert<Ints>(min(max(steps, Floats{}), splat(float{kLastStep})) + 0.5F);
}

void patterns(const TexturePlanes& image, Label* codes, float* contrasts) {
  const TexturePlanes planes = image;
  for (std::size_t i = 0; i < planes.size; i += kLanes) {
    const Differences d(planes, planes.luma, i);
    const auto bit = [](Floats difference, int k) {
      return difference > 0.0F ? splat(1 << k) : Ints{};
    };
    store(codes + i, bit(d.n, 0) | bit(d.ne, 1) | bit(d.e, 2) | bit(d.se, 3) | bit(d.s, 4) |
                         bit(d.sw, 5) | bit(d.w, 6) | bit(d.nw, 7));
    const Floats total = (abs(d.n) + abs(d.s)) + (abs(d.e) + abs(d.w)) +
                         ((abs(d.ne) + abs(d.nw)) + (abs(d.se) + abs(d.sw)));
    store(contrasts + i, total * 0.125F * load(planes.cover + i));
  }
}

void edges(const TexturePlanes& image, Label* steps) {
  const TexturePlanes planes = image;
  for (std::size_t i = 0; i < planes.size; i += kLanes) {
    const auto gradient = [&](const float* plane) {
      return Differences(planes, plane, i).gradient();
    };
    const auto step = [](Floats square) { return step_of(sqrt(square) * (kPercent / 8)); };
    store(steps + i, step(gradient(planes.luma)) * kSteps +
                         step(gradient(planes.red_green) + gradient(planes.yellow_blue)));
  }
}

constexpr TextureKernels kKernels = {add_pixels, round_pixels, split, patterns, edges};

}  // namespace

const TextureKernels TextureKernels::COLORHIST_LEVEL = kKernels;

}  // namespace colorhist::detail
