#include "descriptor/subject.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "descriptor/bytes.hpp"
#include "descriptor/color_layout.hpp"
#include "subject/naming.hpp"

namespace colorhist::detail {

Subject make_subject(const Thumbnail& picture, const BinTable& bins) {
  const SubjectSamples samples = sample_subject(picture);
  Subject subject{};
  subject.area = to_byte(255 * samples.area);
  subject.backdrop = samples.backdrop;

  const WordChances words = word_shares(samples, name_colors(samples));
  for (int word = 0; word < kColorWords; ++word) {
    subject.words.of[word] =
        static_cast<std::uint16_t>(std::min(words[word], 1.0F) * kFullShare + 0.5F);
  }

  std::vector<Lab> colors{color_of(bins, 0)};
  for (int bin = 1; bin < BinTable::kSize && bins.shares[bin] != 0; ++bin) {
    colors.push_back(color_of(bins, bin));
  }
  Nearest nearest;
  nearest.find(samples.colors, ColorSet(colors));
  std::array<double, BinTable::kSize> shares{};
  for (std::size_t i = 0; i < samples.shares.size(); ++i) {
    shares[nearest.labels[i]] += samples.shares[i];
  }
  std::transform(shares.begin(), shares.end(), subject.bins,
                 [](double share) { return to_byte(255 * std::sqrt(share)); });
  return subject;
}

}  // namespace colorhist::detail
