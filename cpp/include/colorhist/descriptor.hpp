// What search knows about an image: its colors, where they are, and its texture.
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
#include "colorhist/look.hpp"
#include "colorhist/miniature.hpp"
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

/// The plain histogram. A weight is 65535 times the bin's share over the histogram's norm.
struct Mix {
  std::uint8_t bins[kDescriptorBins][4];    ///< Red, green, blue, and the weight's high byte.
  std::uint8_t low_bytes[kDescriptorBins];  ///< Of the weights.
};

/// The parts of a descriptor. `Of<Part>` is one part, or that part of many images: a column.
template <template <class> class Of>
struct Columns {
  Of<Sketch> sketch{};
  Of<Gist> gist{};
  Of<Look> look{};
  Of<Mix> mix{};
  Of<WordShares> words{};
  Of<CoarseShares> coarse{};
  Of<BinTable> bins{};
  Of<WindowMap> windows{};
  Of<Subject> subject{};
  Of<Miniature> miniature{};
  Of<Facts> facts{};
};

/// Calls visit(name, member of each table...) for each column, in the order that they are stored.
template <class Visit, class... Tables>
void each_column(Visit visit, Tables&... tables) {
  visit("sketch", tables.sketch...);
  visit("gist", tables.gist...);
  visit("look", tables.look...);
  visit("mix", tables.mix...);
  visit("words", tables.words...);
  visit("coarse", tables.coarse...);
  visit("bins", tables.bins...);
  visit("windows", tables.windows...);
  visit("subject", tables.subject...);
  visit("miniature", tables.miniature...);
  visit("facts", tables.facts...);
}

template <class Part>
using One = Part;

struct Descriptor : Columns<One> {
  /// A descriptor serves wherever a Look is asked for, and never the other way around.
  operator const Look&() const { return look; }
};

/// The parts one after another. Store kDescriptorVersion beside them.
std::vector<std::uint8_t> to_bytes(const Descriptor& descriptor);

/// The reverse. Bytes of an earlier `version` are upgraded, and give a provisional descriptor.
/// Throws std::invalid_argument if the version is unknown or the size is wrong.
Descriptor from_bytes(int version, const void* bytes, std::size_t size);

/// Alpha and `mask` (one channel, of the image's size) scale a pixel's weight. Throws
/// std::invalid_argument if no pixel has any. Every CPU and thread count gives the same bytes.
Descriptor describe(const ImageView& image, const std::optional<ImageView>& mask = std::nullopt,
                    const Execution& execution = {});

/// The described image's colors and their shares, largest first.
Histogram to_histogram(const Mix& mix);

/// Writes 1 minus each similarity, row by row. Passing the same vector twice halves the work.
void pairwise_distances(const std::vector<Descriptor>& rows, const std::vector<Descriptor>& columns,
                        double* distances, const Execution& execution = {});

/// A centroid has the mean look and the mean colors of its members.
Clusters<Descriptor> kmeans(const std::vector<Descriptor>& descriptors, int k,
                            const KMeansOptions& options = {}, const Execution& execution = {});

}  // namespace colorhist
