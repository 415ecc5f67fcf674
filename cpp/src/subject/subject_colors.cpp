#include <algorithm>
#include <map>

#include "colorhist/subject.hpp"
#include "colorhist/vocabulary.hpp"
#include "colorhist/words.hpp"
#include "subject/naming.hpp"

namespace colorhist {
namespace {

using namespace detail;

using Shares = std::map<std::string_view, double>;

constexpr double kLeastShare = 0.005;

std::vector<Lab> colors_of(const SubjectSamples& subject) {
  std::vector<Lab> colors(subject.colors.size());
  for (std::size_t i = 0; i < colors.size(); ++i) {
    colors[i] = subject.colors[i];
  }
  return colors;
}

Shares basic_shares(const SubjectSamples& subject, const std::vector<WordChances>& chances) {
  const WordChances words = word_shares(subject, chances);
  Shares shares;
  for (int word = 0; word < kColorWords; ++word) {
    shares[name_of(static_cast<ColorWord>(word))] = words[word];
  }
  return shares;
}

// Each color gets the finer name that goes with its likeliest word.
Shares fine_shares(const SubjectSamples& subject, const std::vector<WordChances>& chances) {
  std::vector<ColorWord> words(chances.size());
  std::transform(chances.begin(), chances.end(), words.begin(), [](const WordChances& each) {
    return static_cast<ColorWord>(std::max_element(each.begin(), each.end()) - each.begin());
  });
  const std::vector<std::string_view> names = fine_names(colors_of(subject), words);
  Shares shares;
  for (std::size_t i = 0; i < names.size(); ++i) {
    shares[names[i]] += subject.weights[i];
  }
  return shares;
}

}  // namespace

SubjectColors subject_colors(const ImageView& image, const SubjectOptions& options,
                             const Execution& execution) {
  const SubjectSamples subject =
      sample_subject(shrink_to_working_size(PixelReader(image, options.mask), execution));
  const std::vector<WordChances> chances = name_colors(subject);
  SubjectColors result{{}, subject.backdrop};
  double total = 0;
  for (const auto& [name, share] : options.names == Names::fine ? fine_shares(subject, chances)
                                                                : basic_shares(subject, chances)) {
    if (share >= kLeastShare) {
      result.colors.push_back({name, share});
      total += share;
    }
  }
  for (NamedShare& color : result.colors) {
    color.share /= total;
  }
  std::stable_sort(result.colors.begin(), result.colors.end(),
                   [](const NamedShare& p, const NamedShare& q) { return p.share > q.share; });
  return result;
}

Histogram subject_histogram(const ImageView& image, const Execution& execution) {
  const SubjectSamples subject =
      sample_subject(shrink_to_working_size(PixelReader(image), execution));
  return {colors_of(subject), std::vector<double>(subject.weights.begin(), subject.weights.end())};
}

}  // namespace colorhist
