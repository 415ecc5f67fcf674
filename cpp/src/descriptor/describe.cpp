#include <vector>

#include "colorhist/descriptor.hpp"
#include "descriptor/coarse.hpp"
#include "descriptor/color_layout.hpp"
#include "descriptor/facts.hpp"
#include "descriptor/look.hpp"
#include "descriptor/subject.hpp"
#include "descriptor/texture.hpp"
#include "descriptor/thumbnail.hpp"
#include "extract/cells.hpp"
#include "extract/labeler.hpp"

namespace colorhist {
namespace {

using namespace detail;

Descriptor describe_parts(const ImageView& image, const std::optional<ImageView>& mask,
                          bool complete, const Execution& execution) {
  const Thumbnail small = shrink_to_working_size(PixelReader(image, mask), execution);
  const Execution serial{1};
  const Cells cells =
      sum_cells(PixelReader(small.view()).in_memory_order(), kDescribedCellBits, serial);
  const Clustering fine = cluster(cells.colors, cells.weights, kFineBins, serial);
  std::vector<Label> labels(small.pixels.size());
  const Bins by_cell = Bins::by_cell(cells, fine);
  Labeler(by_cell, small.size()).label(small.pixels.data(), small.size(), labels.data());
  const Texture texture = measure_texture(small, labels.data(), fine.centers.size());

  const Clustering kept = fewer_bins(fine.centers, fine.weights);
  Descriptor descriptor{};
  descriptor.look =
      make_look(kept.centers, temper(kept.centers, merge_levels(texture.levels, kept)),
                texture.values.data());
  descriptor.sketch = make_sketch(descriptor.look);
  if (!complete) {
    return descriptor;
  }
  const Contents contents = describe_contents(PixelReader(image, mask), small, execution);
  descriptor.mix = make_mix(contents.mix);
  descriptor.words = contents.words;
  descriptor.coarse = make_coarse(contents.bins);
  descriptor.bins = contents.bins;
  descriptor.windows = contents.windows;
  descriptor.subject = make_subject(small, descriptor.bins);

  descriptor.facts = make_facts(small, descriptor.bins);
  descriptor.facts.width = static_cast<std::uint32_t>(image.width);
  descriptor.facts.height = static_cast<std::uint32_t>(image.height);
  return descriptor;
}

}  // namespace

Descriptor describe(const ImageView& image, const std::optional<ImageView>& mask,
                    const Execution& execution) {
  return describe_parts(image, mask, true, execution);
}

Descriptor describe_query(const ImageView& image, const Execution& execution) {
  return describe_parts(image, std::nullopt, false, execution);
}

}  // namespace colorhist
