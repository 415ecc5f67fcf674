// What search knows about an image: its colors, how busy the image is around each, and its texture.
// docs/descriptor.md explains the design. Each part is plain bytes of a fixed size, with no
// alignment and the same meaning on every platform, so arrays of them can live in mapped files.
// No byte pattern is unsafe to read.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "colorhist/contents.hpp"
#include "colorhist/execution.hpp"
#include "colorhist/facts.hpp"
#include "colorhist/histogram.hpp"
#include "colorhist/image.hpp"
#include "colorhist/kmeans.hpp"
#include "colorhist/subject.hpp"

namespace colorhist {

/// Changes whenever describe() does. from_bytes() upgrades descriptors of earlier versions.
inline constexpr int kDescriptorVersion = 2;

/// Larger images are averaged down to this many pixels before they are described.
inline constexpr std::ptrdiff_t kWorkingPixels = 24576;

/// A JPEG may be decoded at a reduced size that keeps this many pixels on its shorter side. That
/// gives it a texture of its own, which averaging hides from twice the working size on.
inline constexpr int kLeastDecodedSide = 256;

inline constexpr std::size_t kDescriptorBins = 32;

/// All that similarity() reads.
struct Look {
  static constexpr std::size_t kLevels = 4;
  static constexpr std::size_t kTextureValues = 86;

  /// L times 2.55, a + 128 and b + 128 of each bin.
  std::uint8_t colors[3][kDescriptorBins];
  /// Tempered weights, as 15 times the root of their ratio to the largest: the lower of two
  /// activity levels in the low four bits, the higher in the high four.
  std::uint8_t weights[kLevels / 2][kDescriptorBins];
  std::uint8_t texture[kTextureValues];
  std::uint8_t scale[2];  ///< 65535 over the norm of the weights, low byte first.
  std::uint8_t bins;      ///< How many are in use.
  std::uint8_t unused[7];
};

/// A summary of a Look for the first pass of a search. Similar images have nearby sketches.
struct Sketch {
  /// Sixty values of four bits, low half first, and then the sum of their squares, low byte first.
  std::uint8_t bytes[32];
};

/// The plain histogram. A weight is 65535 times the bin's share over the histogram's norm.
struct Mix {
  std::uint8_t bins[kDescriptorBins][4];    ///< Red, green, blue, and the weight's high byte.
  std::uint8_t low_bytes[kDescriptorBins];  ///< Of the weights.
};

/// The parts of a descriptor. `Of<Part>` is one part, or that part of many images: a column.
template <template <class> class Of>
struct Columns {
  Of<Sketch> sketch{};
  Of<Look> look{};
  Of<Mix> mix{};
  Of<WordShares> words{};
  Of<CoarseShares> coarse{};
  Of<BinTable> bins{};
  Of<WindowMap> windows{};
  Of<Subject> subject{};
  Of<Facts> facts{};
};

/// Calls visit(name, member of each table...) for each column, in the order that they are stored.
template <class Visit, class... Tables>
void each_column(Visit visit, Tables&... tables) {
  visit("sketch", tables.sketch...);
  visit("look", tables.look...);
  visit("mix", tables.mix...);
  visit("words", tables.words...);
  visit("coarse", tables.coarse...);
  visit("bins", tables.bins...);
  visit("windows", tables.windows...);
  visit("subject", tables.subject...);
  visit("facts", tables.facts...);
}

template <class Part>
using One = Part;

struct Descriptor : Columns<One> {};

/// The parts one after another. Store kDescriptorVersion beside them.
std::vector<std::uint8_t> to_bytes(const Descriptor& descriptor);

/// The reverse. Bytes of an earlier `version` are upgraded, and give a provisional descriptor.
/// Throws std::invalid_argument if the version is unknown or the size is wrong.
Descriptor from_bytes(int version, const void* bytes, std::size_t size);

/// Alpha and `mask` (one channel, of the image's size) scale a pixel's weight. Throws
/// std::invalid_argument if no pixel has any. Every CPU and thread count gives the same bytes.
Descriptor describe(const ImageView& image, const std::optional<ImageView>& mask = std::nullopt,
                    const Execution& execution = {});

/// Faster, but fills in only the sketch and the look, which are all that search by example reads.
Descriptor describe_query(const ImageView& image, const Execution& execution = {});

/// The described image's colors and their shares, largest first.
Histogram to_histogram(const Mix& mix);

/// How alike two images look, from 0 (no color in common) to 1.
double similarity(const Descriptor& a, const Descriptor& b);

/// Writes 1 minus each similarity, row by row. Passing the same vector twice halves the work.
void pairwise_distances(const std::vector<Descriptor>& rows, const std::vector<Descriptor>& columns,
                        double* distances, const Execution& execution = {});

/// A centroid has the mean colors and texture of its members.
Clusters<Descriptor> kmeans(const std::vector<Descriptor>& descriptors, int k,
                            const KMeansOptions& options = {}, const Execution& execution = {});

}  // namespace colorhist
