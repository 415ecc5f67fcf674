// Descriptors as bytes, and the way from the bytes of each earlier version to today's.
#include "colorhist/upgrade.hpp"

#include <algorithm>
#include <cstring>
#include <string>

#include "base/parallel.hpp"
#include "base/require.hpp"
#include "colorhist/descriptor.hpp"
#include "descriptor/coarse.hpp"
#include "descriptor/color_layout.hpp"
#include "descriptor/facts.hpp"
#include "descriptor/gist.hpp"
#include "descriptor/miniature.hpp"
#include "descriptor/subject.hpp"
#include "descriptor/thumbnail.hpp"

namespace colorhist {
namespace {

using namespace detail;

constexpr std::size_t kVersion1Bytes = 1656;
constexpr std::size_t kVersion1ToneBytes = 32;  // A summary of the bins, which `coarse` replaces.

/// The first two columns of version 1, of which only the texture is still of use.
struct Version1Look {
  std::uint8_t sketch[32], bins[160];
  Texture texture;
  std::uint8_t rest[10];
};

template <class Part>
void take(const std::uint8_t*& bytes, Part& part) {
  std::memcpy(&part, bytes, sizeof part);
  bytes += sizeof part;
}

/// All that is left of the image: a pixel for each window, in the color of its bin.
Thumbnail repaint(const BinTable& bins, const WindowMap& map) {
  const std::ptrdiff_t columns = std::max<int>(map.columns, 1);
  const std::ptrdiff_t rows =
      std::clamp<std::ptrdiff_t>(map.rows, 1, WindowMap::kMaxBlocks / columns);
  Pixel colors[BinTable::kSize] = {};
  for (int bin = 0; bin < WindowMap::kEmpty; ++bin) {
    const Rgb color = to_rgb(color_of(bins, bin));
    colors[bin] = color.r | color.g << 8 | color.b << 16 | 255U << 24;
  }
  Thumbnail picture{2 * columns, 2 * rows, std::vector<Pixel>(4 * columns * rows + kPadding), true};
  for (std::ptrdiff_t y = 0; y < picture.height; ++y) {
    for (std::ptrdiff_t x = 0; x < picture.width; ++x) {
      const std::uint8_t* block = map.blocks[y / 2 * columns + x / 2];
      const int label = (block[0] | block[1] << 8 | block[2] << 16) >> 6 * (y % 2 * 2 + x % 2) & 63;
      picture.pixels[y * picture.width + x] = colors[label];
      picture.opaque &= label != WindowMap::kEmpty;
    }
  }
  // Even damaged bytes must give a picture with something in it.
  if (std::all_of(picture.pixels.begin(), picture.pixels.end(), [](Pixel p) { return p == 0; })) {
    picture.pixels[0] = colors[0];
  }
  return picture;
}

Descriptor from_version_1(const std::uint8_t* bytes) {
  Descriptor descriptor{};
  Version1Look old{};
  take(bytes, old);
  take(bytes, descriptor.mix);
  take(bytes, descriptor.words);
  bytes += kVersion1ToneBytes;
  take(bytes, descriptor.bins);
  take(bytes, descriptor.windows);
  descriptor.coarse = make_coarse(descriptor.bins);

  const Thumbnail picture = repaint(descriptor.bins, descriptor.windows);
  set_look(descriptor, make_look(picture, old.texture, kBinReach));
  descriptor.subject = make_subject(picture, descriptor.bins);
  descriptor.miniature = make_miniature(picture);
  descriptor.miniature.rough = 1;

  descriptor.facts = make_facts(picture, descriptor.bins);
  descriptor.facts.provisional = 1;
  return descriptor;
}

}  // namespace

std::vector<std::uint8_t> to_bytes(const Descriptor& descriptor) {
  std::vector<std::uint8_t> bytes;
  each_column(
      [&](const char*, const auto& part) {
        const auto* start = reinterpret_cast<const std::uint8_t*>(&part);
        bytes.insert(bytes.end(), start, start + sizeof part);
      },
      descriptor);
  return bytes;
}

Descriptor from_bytes(int version, const void* bytes, std::size_t size) {
  require(version >= 1 && version <= kDescriptorVersion,
          "the descriptor is of an unknown version; a newer colorhist may read it");
  Descriptor descriptor{};
  std::size_t current = 0;
  each_column([&](const char*, const auto& part) { current += sizeof part; }, descriptor);
  require(size == (version == 1 ? kVersion1Bytes : current),
          "the descriptor has the wrong number of bytes for its version");
  const auto* next = static_cast<const std::uint8_t*>(bytes);
  if (version == 1) {
    return from_version_1(next);
  }
  each_column([&](const char*, auto& part) { take(next, part); }, descriptor);
  return descriptor;
}

std::vector<Descriptor> from_bytes(int version, const void* bytes, std::size_t size,
                                   std::size_t count, const Execution& execution) {
  constexpr std::size_t kRowsPerTask = 16;
  std::vector<Descriptor> descriptors(count);
  parallel_each(count, kRowsPerTask, execution, [&](std::size_t row, const Worker&) {
    descriptors[row] =
        from_bytes(version, static_cast<const std::uint8_t*>(bytes) + row * size, size);
  });
  return descriptors;
}

}  // namespace colorhist
