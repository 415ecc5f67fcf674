// Word shares are stored, and take few bytes. They also bound the share of any one color, by the
// words that its neighborhood touches, so most images are ruled out without reading their bins.
#include "colorhist/containing.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "../dispatch.hpp"
#include "../kernels/contents.hpp"
#include "../require.hpp"
#include "colorhist/words.hpp"
#include "scan.hpp"

namespace colorhist {
namespace {

using namespace detail;

constexpr float kFull = kFullShare;
constexpr float kRuledOut = -1;

/// The words of a lattice of colors in and just around the ball.
std::vector<ColorWord> words_near(const Lab& center, double tolerance) {
  constexpr int kSteps = 6;
  constexpr double kMostChroma = 134;
  const double reach = tolerance * 1.1;
  // CIE94 discounts chroma by 1 + 0.045 sqrt(C1 C2), so the ball is widest toward vivid colors.
  const double chroma = std::sqrt(center.a * center.a + center.b * center.b);
  double width = kMostChroma;
  for (int i = 0; i < 3; ++i) {
    width = reach * (1 + 0.045 * std::sqrt(chroma * std::min(chroma + width, kMostChroma)));
  }
  std::vector<Lab> lattice;
  for (int l = -kSteps; l <= kSteps; ++l) {
    for (int a = -kSteps; a <= kSteps; ++a) {
      for (int b = -kSteps; b <= kSteps; ++b) {
        const Lab color{std::clamp(center.l + reach * l / kSteps, 0.0, 100.0),
                        center.a + width * a / kSteps, center.b + width * b / kSteps};
        if (delta_e(center, color) <= reach * 1.01) {
          lattice.push_back(color);
        }
      }
    }
  }
  std::vector<ColorWord> words = color_words(lattice);
  std::sort(words.begin(), words.end());
  words.erase(std::unique(words.begin(), words.end()), words.end());
  return words;
}

/// Shares are from 0 to kFull.
class Condition {
 public:
  Condition(const ColorShare& given, double tolerance)
      : share_(static_cast<float>(given.share * kFullShare)) {
    require(given.share >= 0 && given.share <= 1, "each share must be from 0 to 1");
    if (const auto* word = std::get_if<ColorWord>(&given.color)) {
      require(static_cast<int>(*word) < kColorWords, "color is no ColorWord");
      words_ = {*word};
      return;
    }
    const Lab center = to_lab(std::get<Rgb>(given.color));
    words_ = words_near(center, tolerance);
    ball_ = {static_cast<float>(center.l), static_cast<float>(center.a),
             static_cast<float>(center.b), static_cast<float>(tolerance)};
  }

  bool is_word() const { return ball_.tolerance == 0; }
  float least() const { return share_; }
  /// Rounded up, as stored shares are.
  float most() const { return std::ceil(share_); }

  /// The most that each image can hold. For a word, that is what it holds.
  void bounds(const WordShares* images, std::size_t count, float* most) const {
    std::fill_n(most, count, 0.0F);
    for (const ColorWord word : words_) {
      for (std::size_t i = 0; i < count; ++i) {
        most[i] += static_cast<float>(images[i].of[static_cast<int>(word)]);
      }
    }
  }

  float bound(const WordShares& image) const {
    int most = 0;
    for (const ColorWord word : words_) {
      most += image.of[static_cast<int>(word)];
    }
    return static_cast<float>(most);
  }

  /// What an image holds; or, if that is less than `needed`, possibly even less.
  float held(const BinTable& bins, float bound, float needed) const {
    return is_word() || bound == 0 ? bound : std::min(bound, share_in_(bins, ball_, needed));
  }

 private:
  float share_;
  std::vector<ColorWord> words_;
  ColorBall ball_{};
  decltype(ContentKernels::share_in) share_in_ = kernels<ContentKernels>().share_in;
};

class Conditions {
 public:
  explicit Conditions(const ContainingQuery& query) {
    require(query.tolerance >= 1 && query.tolerance <= 100, "tolerance must be from 1 to 100");
    require(!query.at_least.empty() || !query.at_most.empty(), "colors must not be empty");
    for (const ColorShare& given : query.at_least) {
      wanted_.emplace_back(given, query.tolerance);
    }
    for (const ColorShare& given : query.at_most) {
      unwanted_.emplace_back(given, query.tolerance);
    }
  }

  void score_block(const Segment& segment, std::size_t first, std::size_t count, float floor,
                   float* scores) const {
    // The margin keeps rounding from ruling out an image that ties with the floor.
    const float needed = floor * kFull - 1;
    std::array<float, kScanBlock> totals;
    bound_totals(segment.words + first, count, totals.data());
    std::array<std::size_t, kScanBlock> hopeful;
    std::size_t hopefuls = 0;
    for (std::size_t i = 0; i < count; ++i) {
      scores[i] = kRuledOut;
      hopeful[hopefuls] = i;
      hopefuls += totals[i] >= std::max(needed, 0.0F) ? 1 : 0;
    }
    for (std::size_t n = 0; n < hopefuls; ++n) {
      const std::size_t i = hopeful[n], row = first + i;
      if (segment.allowed == nullptr || segment.allowed[row] != 0) {
        scores[i] = score(segment.words[row], segment.bins[row], totals[i], needed);
      }
    }
  }

 private:
  /// From the words alone: the most that each image's total can be, or less than 0 if it fails.
  void bound_totals(const WordShares* images, std::size_t count, float* totals) const {
    constexpr float kFails = -1e20F;
    std::fill_n(totals, count, wanted_.empty() ? kFull : 0);
    std::array<float, kScanBlock> most;
    for (const Condition& condition : wanted_) {
      condition.bounds(images, count, most.data());
      const float least = condition.least();
      for (std::size_t i = 0; i < count; ++i) {
        totals[i] += most[i] >= least ? most[i] : kFails;
      }
    }
    for (const Condition& condition : unwanted_) {
      if (condition.is_word()) {
        condition.bounds(images, count, most.data());
        const float limit = condition.most();
        for (std::size_t i = 0; i < count; ++i) {
          totals[i] += most[i] <= limit ? 0 : kFails;
        }
      }
    }
  }

  /// `open` is the image's value from bound_totals().
  float score(const WordShares& words, const BinTable& bins, float open, float needed) const {
    float total = wanted_.empty() ? kFull : 0;
    for (const Condition& condition : wanted_) {
      const float bound = condition.bound(words);
      open -= bound;
      const float least = std::max(condition.least(), needed - total - open);
      const float held = condition.held(bins, bound, least);
      if (held < least) {
        return kRuledOut;
      }
      total += held;
    }
    for (const Condition& condition : unwanted_) {
      const float held = condition.held(bins, condition.bound(words), 0);
      if (held > condition.most()) {
        return kRuledOut;
      }
      total -= wanted_.empty() ? held : 0;
    }
    return std::clamp(total / kFull, 0.0F, 1.0F);
  }

  std::vector<Condition> wanted_, unwanted_;
};

}  // namespace

std::vector<Match> search_containing(const std::vector<Segment>& segments,
                                     const ContainingQuery& query, const SearchOptions& options,
                                     const Execution& execution) {
  const Conditions conditions(query);
  return scan(segments, options.k, std::max(options.min_score, 0.0), execution,
              [&](const Segment& segment, std::size_t first, std::size_t count, float floor,
                  float* scores) { conditions.score_block(segment, first, count, floor, scores); });
}

}  // namespace colorhist
