#include "descriptor/miniature.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "base/dispatch.hpp"
#include "descriptor/bytes.hpp"
#include "descriptor/trim.hpp"

namespace colorhist::detail {
namespace {

constexpr int kSide = Miniature::kSide, kQuarter = kSide * kSide / 4;

// A shape that differs from white by less luma than this, on average, is laid on black instead.
constexpr int kLeastVisible = 20;

// On white, as viewers show it and as it is saved without alpha.
std::vector<std::uint8_t> luma_of(const Thumbnail& image) {
  const auto to_luma = kernels<LumaKernels>().to_luma;
  std::vector<std::uint8_t> luma(image.size() + kLumaPadding);
  to_luma(image.pixels.data(), image.size(), 255, luma.data());
  if (!image.opaque) {
    std::uint32_t ink = 0, cover = 0;
    for (std::size_t i = 0; i < image.size(); ++i) {
      ink += 255 - luma[i];
      cover += image.pixels[i] >> 24;
    }
    if (ink < cover / 255 * kLeastVisible) {
      to_luma(image.pixels.data(), image.size(), 0, luma.data());
    }
  }
  return luma;
}

// The weights of the pixels in each of kSide cells along an axis. They are bells that reach well
// into the cells on either side: lines of text would alias in plain averages, and differently in
// each copy.
struct Bells {
  explicit Bells(std::ptrdiff_t length) {
    const float step = static_cast<float>(length) / kSide;
    const float reach = Miniature::kReach * std::max(step, 1.0F);
    size = std::min(static_cast<std::ptrdiff_t>(2 * reach) + 1, length);
    weights.resize(kSide * size);
    for (int cell = 0; cell < kSide; ++cell) {
      const float middle = (static_cast<float>(cell) + 0.5F) * step - 0.5F;
      first[cell] = std::clamp<std::ptrdiff_t>(static_cast<std::ptrdiff_t>(middle - reach + 1), 0,
                                               length - size);
      float *own = &weights[cell * size], total = 0;
      for (std::ptrdiff_t i = 0; i < size; ++i) {
        const float away = (static_cast<float>(first[cell] + i) - middle) / reach;
        const float root = std::max(1 - away * away, 0.0F);
        own[i] = root * root * root;
        total += own[i];
      }
      std::for_each(own, own + size, [total](float& weight) { weight /= total; });
    }
  }

  std::ptrdiff_t first[kSide], size;
  std::vector<float> weights;
};

std::array<float, kSide * kSide> squeeze(const LumaView& view) {
  const Bells across(view.width), down(view.height);
  // Turned on its side, the second pass works on whole rows too.
  std::vector<float> row(view.width + kPadding), turned(view.width * kSide);
  for (int y = 0; y < kSide; ++y) {
    const LumaView band =
        part_of(view, {{0, down.first[y]}, {view.width, down.first[y] + down.size}});
    kernels<LumaKernels>().sum_rows(band, &down.weights[y * down.size], row.data());
    for (std::ptrdiff_t x = 0; x < view.width; ++x) {
      turned[x * kSide + y] = row[x];
    }
  }
  std::array<float, kSide * kSide> cells{};
  for (int x = 0; x < kSide; ++x) {
    float column[kSide] = {};
    for (std::ptrdiff_t i = 0; i < across.size; ++i) {
      const float* values = &turned[(across.first[x] + i) * kSide];
      for (int y = 0; y < kSide; ++y) {
        column[y] += across.weights[x * across.size + i] * values[y];
      }
    }
    for (int y = 0; y < kSide; ++y) {
      cells[y * kSide + x] = column[y];
    }
  }
  return cells;
}

std::uint8_t in_255ths(std::ptrdiff_t part, std::ptrdiff_t whole) {
  return to_byte(255.0 * static_cast<double>(part) / static_cast<double>(whole));
}

}  // namespace

Miniature make_miniature(const Thumbnail& image) {
  const std::vector<std::uint8_t> luma = luma_of(image);
  const LumaView whole{luma.data(), image.width, image.height, image.width};
  const Block content = find_content(whole);
  const auto cells = squeeze(part_of(whole, content));

  Miniature miniature{};
  const auto [darkest, lightest] = std::minmax_element(cells.begin(), cells.end());
  miniature.contrast = to_byte(*lightest - *darkest);
  const float gain = miniature.contrast > 0 ? Miniature::kTopLevel / (*lightest - *darkest) : 0;
  const auto level = [&cells, gain, low = *darkest](int i) {
    return static_cast<int>((cells[i] - low) * gain + 0.5F);
  };
  for (int part = 0; part < 3; ++part) {
    for (int i = 0; i < kQuarter; ++i) {
      miniature.levels[part][i] = static_cast<std::uint8_t>(
          level(part * kQuarter + i) | (level(3 * kQuarter + i) >> 2 * part & 3) << 6);
    }
  }
  const std::ptrdiff_t sizes[] = {image.width, image.height};
  for (const int axis : {0, 1}) {
    miniature.box[axis] = in_255ths(content.begin[axis], sizes[axis]);
    miniature.box[2 + axis] = in_255ths(content.end[axis], sizes[axis]);
  }
  miniature.shape = in_255ths(content.length(0), content.length(0) + content.length(1));
  return miniature;
}

}  // namespace colorhist::detail
