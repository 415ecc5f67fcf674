// Word shares are stored, and take few bytes. They also bound the share of any one color, by the
// words that its neighborhood touches. So do the tones, by its lightness, and between them most
// images are ruled out without reading their bins.
#include "colorhist/containing.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>

#include "base/dispatch.hpp"
#include "base/require.hpp"
#include "colorhist/words.hpp"
#include "kernels/contents.hpp"
#include "kernels/scan.hpp"
#include "search/top_k.hpp"

namespace colorhist {
namespace {

using namespace detail;

// Shares are rounded up, so those of the bins can pass the whole by one each.
constexpr int kAllBins = kFullShare + BinTable::kSize;
constexpr float kRuledOut = -1;

/// A bit for each word of the colors in and just around the ball. They are sampled by chroma and
/// hue, and most finely near gray, where the words lie closest together.
std::uint32_t words_near(const Lab& center, double tolerance) {
  constexpr int kSteps = 6;
  constexpr double kMostChroma = 134;
  const double reach = 1.1 * tolerance + 0.5;
  const double chroma = std::hypot(center.a, center.b), hue = std::atan2(center.b, center.a);
  const double width = reach * (1 + 0.045 * std::sqrt(chroma * kMostChroma));
  const double low = std::sqrt(std::max(chroma - width, 0.0));
  const double high = std::sqrt(std::min(chroma + width, kMostChroma));
  std::vector<Lab> lattice{center};
  for (int ring = 0; ring <= 4 * kSteps; ++ring) {
    const double root = low + (high - low) * ring / (4 * kSteps), radius = root * root;
    const double mean = std::max(root * std::sqrt(chroma), 1e-6);
    const double arc = 2 * std::asin(std::min(reach * (1 + 0.015 * mean) / (2 * mean), 1.0));
    for (int turn = -2 * kSteps; turn <= 2 * kSteps; ++turn) {
      const double angle = hue + arc * turn / (2 * kSteps);
      const Lab level{center.l, radius * std::cos(angle), radius * std::sin(angle)};
      const double across = delta_e(center, level);
      const double height = std::sqrt(std::max(reach * reach - across * across, 0.0));
      for (int l = -kSteps; height > 0 && l <= kSteps; ++l) {
        lattice.push_back(
            {std::clamp(level.l + height * l / kSteps, 0.0, 100.0), level.a, level.b});
      }
    }
  }
  std::uint32_t words = 0;
  for (const ColorWord word : color_words(lattice)) {
    words |= 1U << static_cast<int>(word);
  }
  return words;
}

using Block = std::array<int, kScanBlock>;

/// The lightness that a bin must reach to have a part in any of some balls.
class ToneRange {
 public:
  ToneRange() = default;
  ToneRange(const std::vector<ColorBalls::Center>& centers, float tolerance) {
    const auto [darkest, lightest] = std::minmax_element(
        centers.begin(), centers.end(), [](const auto& p, const auto& q) { return p.l < q.l; });
    const float reach = tolerance + 0.01F;
    const int below = static_cast<int>(std::floor((darkest->l - reach) / Tones::kStep)) - 1;
    const int above = static_cast<int>(std::ceil((lightest->l + reach) / Tones::kStep)) - 1;
    below_ = std::max(below, 0);
    above_ = std::min(above, Tones::kEdges - 1);
    dark_unit_ = below == below_ ? kFullShare / 255 : 0;
    light_unit_ = above == above_ ? kFullShare / 255 : 0;
  }

  /// The most of an image that can be in range.
  int bound(const Tones& image) const {
    return kAllBins - image.darker[below_] * dark_unit_ - image.lighter[above_] * light_unit_;
  }

 private:
  // The nearest edges outside the range. Where there is none, the unit is 0.
  int below_ = 0, above_ = 0, dark_unit_ = 0, light_unit_ = 0;
};

/// Shares are from 0 to kFullShare.
struct Condition {
  int share;
  std::uint32_t words;                       ///< A bit for each.
  std::optional<ColorBalls::Center> center;  ///< Unless the color is a word.
  ToneRange tones{};

  /// The most that each image can hold. For a word, that is what it holds.
  void bounds(const WordShares* images, std::size_t count, int* most) const {
    kernels<ContentKernels>().sum_words(images, count, words, most);
  }
};

Condition make_condition(const ColorShare& given, double tolerance) {
  require(given.share >= 0 && given.share <= 1, "each share must be from 0 to 1");
  // Rounded up, as stored shares are.
  const auto share = static_cast<int>(std::ceil(static_cast<float>(given.share * kFullShare)));
  if (const auto* word = std::get_if<ColorWord>(&given.color)) {
    require(static_cast<int>(*word) < kColorWords, "color is no ColorWord");
    return {share, 1U << static_cast<int>(*word), std::nullopt};
  }
  const Lab lab = to_lab(std::get<Rgb>(given.color));
  const auto a = static_cast<float>(lab.a), b = static_cast<float>(lab.b);
  const float chroma = std::sqrt(a * a + b * b);
  const ColorBalls::Center center{static_cast<float>(lab.l), a, b, chroma, std::sqrt(chroma)};
  return {share, words_near(lab, tolerance), center,
          ToneRange({center}, static_cast<float>(tolerance))};
}

class Scorer {
 public:
  explicit Scorer(const ContainingQuery& query) : tolerance_(static_cast<float>(query.tolerance)) {
    require(query.tolerance >= 1 && query.tolerance <= 100, "tolerance must be from 1 to 100");
    require(!query.at_least.empty() || !query.at_most.empty(), "colors must not be empty");
    require(query.at_least.size() + query.at_most.size() <= kMaxConditions,
            "colors and exclude must hold at most 100 colors in all");
    for (const ColorShare& given : query.at_least) {
      wanted_.push_back(make_condition(given, query.tolerance));
    }
    for (const ColorShare& given : query.at_most) {
      unwanted_.push_back(make_condition(given, query.tolerance));
    }
    for (const Condition& condition : wanted_.empty() ? unwanted_ : wanted_) {
      if (condition.center) {
        scored_centers_.push_back(*condition.center);
        least_due_ = wanted_.empty() ? least_due_ : std::max(least_due_, condition.share);
      }
    }
    tones_ = scored_centers_.empty() ? ToneRange() : ToneRange(scored_centers_, tolerance_);
  }

  /// `scores` starts as kRuledOut.
  void score(const Segment& segment, std::size_t first, std::size_t count, float floor,
             float* scores) const {
    const WordShares* words = checked(segment, segment.words + first, count);
    const std::uint8_t* allowed = segment.allowed == nullptr ? nullptr : segment.allowed + first;
    const bool wanted = !wanted_.empty();
    // Rounding down keeps the images that tie with the floor.
    const int needed =
        floor > 0 ? static_cast<int>(std::min(floor, 2.0F) * kFullShare - 0.5F) : -kHuge;
    Block by_words, cap;
    read_words(words, allowed, count, by_words, cap);

    // What the colors other than words must add, or if unwanted, minus what they may take away.
    const auto due = [&](std::size_t i) { return std::max(needed - by_words[i], least_due_); };
    float margins[kScanBlock + kPadding] = {};
    for (std::size_t i = 0; i < count; ++i) {
      margins[i] = static_cast<float>(cap[i]) - static_cast<float>(due(i));
    }
    std::uint32_t rows[kScanBlock];
    std::size_t left = kernels<ScanKernels>().select(margins, count, 0, rows);
    if (wanted && !scored_centers_.empty()) {
      const Tones* tones = checked(segment, segment.tones + first, count);
      const auto keep = [&](const ToneRange range, auto least) {
        std::size_t kept = 0;
        for (std::size_t n = 0; n < left; ++n) {
          const std::uint32_t row = rows[kept] = rows[n];
          kept += static_cast<std::size_t>(range.bound(tones[row]) >= least(row));
        }
        left = kept;
      };
      keep(tones_, due);
      for (const Condition& condition : wanted_) {
        keep(condition.tones, [share = condition.share](std::size_t) { return share; });
      }
    }
    Images images;
    for (std::size_t n = 0; n < left; ++n) {
      images[n] = {rows[n], (wanted ? kAllBins : 0) - due(rows[n]), 0};
    }
    if (!scored_centers_.empty()) {
      const ColorBalls balls{scored_centers_.data(), scored_centers_.size(), tolerance_};
      left = sift(segment, first, balls, wanted, images, left);
    }
    for (std::size_t n = 0; n < left; ++n) {
      const std::size_t i = images[n].row;
      by_words[i] += (wanted ? std::min(images[n].inside, cap[i]) : -images[n].inside);
    }
    for (const Condition& condition : wanted_) {
      left = keep_meeting(condition, true, segment, first, images, left);
    }
    for (const Condition& condition : unwanted_) {
      left = keep_meeting(condition, false, segment, first, images, left);
    }
    for (std::size_t n = 0; n < left; ++n) {
      scores[images[n].row] =
          std::clamp(static_cast<float>(by_words[images[n].row]) / kFullShare, 0.0F, 1.0F);
    }
  }

 private:
  using Images = std::array<Sifted, kScanBlock>;
  static constexpr int kHuge = 1 << 28;

  /// Writes the words' part of each score, and the most that the other wanted colors can add, which
  /// is hugely negative if the words show that a condition fails.
  void read_words(const WordShares* images, const std::uint8_t* allowed, std::size_t count,
                  Block& by_words, Block& cap) const {
    Block most, fails;
    std::fill_n(by_words.begin(), count, wanted_.empty() ? kFullShare : 0);
    std::fill_n(cap.begin(), count, 0);
    for (std::size_t i = 0; i < count; ++i) {
      fails[i] = static_cast<int>(allowed != nullptr && allowed[i] == 0);
    }
    for (const Condition& condition : wanted_) {
      condition.bounds(images, count, most.data());
      Block& total = condition.center ? cap : by_words;
      for (std::size_t i = 0; i < count; ++i) {
        total[i] += most[i];
        fails[i] |= static_cast<int>(most[i] < condition.share);
      }
    }
    for (const Condition& condition : unwanted_) {
      if (!condition.center) {
        condition.bounds(images, count, most.data());
        for (std::size_t i = 0; i < count; ++i) {
          by_words[i] -= wanted_.empty() ? most[i] : 0;
          fails[i] |= static_cast<int>(most[i] > condition.share);
        }
      }
    }
    for (std::size_t i = 0; i < count; ++i) {
      cap[i] = fails[i] != 0 ? -2 * kHuge : cap[i];
    }
  }

  /// ContentKernels::sift, on images whose rows count from `first`.
  static std::size_t sift(const Segment& segment, std::size_t first, const ColorBalls& balls,
                          bool wanted, Images& images, std::size_t count) {
    const BinTable* bins = segment.bins + first;
    for (std::size_t n = 0; n < count; ++n) {
      checked(segment, bins + images[n].row);
    }
    return kernels<ContentKernels>().sift(bins, balls, wanted, images.data(), count);
  }

  /// Drops the images that fail a condition on a color other than a word. Returns how many remain.
  std::size_t keep_meeting(const Condition& condition, bool wanted, const Segment& segment,
                           std::size_t first, Images& images, std::size_t count) const {
    if (!condition.center || count == 0) {
      return count;
    }
    Block most;
    if (!wanted) {
      const std::size_t span = images[count - 1].row + 1;
      condition.bounds(checked(segment, segment.words + first, span), span, most.data());
    }
    for (std::size_t n = 0; n < count; ++n) {
      const std::uint32_t row = images[n].row;
      const bool settled = !wanted && most[row] <= condition.share;
      const int slack = wanted ? kAllBins - condition.share : condition.share;
      images[n] = {row, settled ? kAllBins : slack, 0};
    }
    count = sift(segment, first, {&*condition.center, 1, tolerance_}, wanted, images, count);
    const auto lacks = [&](const Sifted& image) {
      return wanted && image.inside < condition.share;
    };
    return std::remove_if(images.data(), images.data() + count, lacks) - images.data();
  }

  float tolerance_;
  ToneRange tones_;
  int least_due_ = -kHuge;
  std::vector<Condition> wanted_, unwanted_;
  std::vector<ColorBalls::Center> scored_centers_;
};

}  // namespace

std::vector<Match> search_containing(const std::vector<Segment>& segments,
                                     const ContainingQuery& query, const SearchOptions& options,
                                     const Execution& execution) {
  const Scorer scorer(query);
  // After k perfect scores the rest of a segment cannot matter, and excluding a color gives many.
  std::vector<std::atomic<std::size_t>> ends(segments.size());
  for (std::atomic<std::size_t>& end : ends) {
    end = std::numeric_limits<std::size_t>::max();
  }
  const auto score_block = [&](const Segment& segment, std::size_t first, std::size_t count,
                               float floor, float* scores) {
    std::fill_n(scores, count, kRuledOut);
    std::atomic<std::size_t>& end = ends[&segment - segments.data()];
    if (first < end) {
      scorer.score(segment, first, count, floor, scores);
      if (static_cast<std::size_t>(std::count(scores, scores + count, 1.0F)) >= options.k) {
        end = first + count;
      }
    }
  };
  return scan(segments, options.k, std::max(options.min_score, 0.0), execution, score_block);
}

}  // namespace colorhist
