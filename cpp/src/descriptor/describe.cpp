#include "colorhist/descriptor.hpp"
#include "descriptor/coarse.hpp"
#include "descriptor/color_layout.hpp"
#include "descriptor/facts.hpp"
#include "descriptor/gist.hpp"
#include "descriptor/look.hpp"
#include "descriptor/miniature.hpp"
#include "descriptor/mix.hpp"
#include "descriptor/subject.hpp"
#include "descriptor/texture.hpp"
#include "descriptor/thumbnail.hpp"

namespace colorhist {

using namespace detail;

Descriptor describe(const ImageView& image, const std::optional<ImageView>& mask,
                    const Execution& execution) {
  const Thumbnail small = shrink_to_working_size(PixelReader(image, mask), execution);
  Descriptor descriptor{};
  set_look(descriptor, make_look(small, measure_texture(small)));
  const Contents contents = describe_contents(PixelReader(image, mask), small, execution);
  descriptor.mix = make_mix(contents.mix);
  descriptor.words = contents.words;
  descriptor.coarse = make_coarse(contents.bins);
  descriptor.bins = contents.bins;
  descriptor.windows = contents.windows;
  descriptor.subject = make_subject(small, descriptor.bins);
  descriptor.miniature = make_miniature(small);
  descriptor.facts = make_facts(small, descriptor.bins);
  descriptor.facts.width = static_cast<std::uint32_t>(image.width);
  descriptor.facts.height = static_cast<std::uint32_t>(image.height);
  return descriptor;
}

}  // namespace colorhist
