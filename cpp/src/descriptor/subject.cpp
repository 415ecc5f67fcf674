#include "descriptor/subject.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "backdrop/mask.hpp"
#include "colorhist/words.hpp"
#include "descriptor/bytes.hpp"
#include "descriptor/color_layout.hpp"
#include "extract/labeler.hpp"

namespace colorhist::detail {

Subject make_subject(const Thumbnail& picture, const BinTable& bins) {
  std::vector<std::uint8_t> keep(picture.size());
  Subject subject{};
  subject.backdrop = find_backdrop(picture.view(), keep.data(), Execution{1}).has_value();

  std::vector<Lab> colors{color_of(bins, 0)};
  for (int bin = 1; bin < BinTable::kSize && bins.shares[bin] != 0; ++bin) {
    colors.push_back(color_of(bins, bin));
  }
  const Bins nearest = Bins::nearest_to(colors);
  std::vector<Label> labels(picture.pixels.size());
  Labeler(nearest, picture.size()).label(picture.pixels.data(), picture.size(), labels.data());
  std::array<double, BinTable::kSize> weights{};
  double total = 0;
  for (std::size_t i = 0; i < picture.size(); ++i) {
    if (const Pixel alpha = keep[i] * (picture.pixels[i] >> 24); alpha > 0) {
      weights[labels[i]] += alpha;
      total += alpha;
    }
  }

  const std::vector<ColorWord> words = color_words(colors);
  for (std::size_t bin = 0; bin < colors.size(); ++bin) {
    const double share = weights[bin] / std::max(total, 1.0);
    subject.bins[bin] = to_byte(255 * std::sqrt(share));
    subject.words.of[static_cast<int>(words[bin])] +=
        static_cast<std::uint16_t>(share * kFullShare);
  }
  subject.area = to_byte(total / static_cast<double>(picture.size()));
  return subject;
}

}  // namespace colorhist::detail
