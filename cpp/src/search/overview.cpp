#include "colorhist/overview.hpp"

#include "search/top_k.hpp"

namespace colorhist {
namespace {

using namespace detail;

// Hues are cut into bands, each running from dark to light or back, so that the order never jumps.
constexpr int kVividBands = 16, kMutedBands = 10, kBands = kVividBands + kMutedBands + 1;

// On the scales of Facts::hue_strength and Facts::hue.
constexpr int kLeastVivid = 30, kLeastMuted = 8, kFirstHue = 246;

int band_of(const Facts& facts) {
  const int turn = (facts.hue - kFirstHue) & 255;
  const int vivid = turn * kVividBands / 256;
  const int muted = kVividBands + (255 - turn) * kMutedBands / 256;
  return facts.hue_strength >= kLeastVivid   ? vivid
         : facts.hue_strength >= kLeastMuted ? muted
                                             : kBands - 1;
}

}  // namespace

void select_monochrome(const Segment& segment, bool wanted, std::uint8_t* selected) {
  const Facts* facts = checked(segment, segment.facts, segment.size);
  for (std::size_t row = 0; row < segment.size; ++row) {
    selected[row] = static_cast<std::uint8_t>(is_allowed(segment, row) &&
                                              (facts[row].monochrome != 0) == wanted);
  }
}

std::vector<Match> order_by_color(const std::vector<Segment>& segments,
                                  const SearchOptions& options, const Execution& execution) {
  const auto place = [](const Segment& segment, std::size_t first, std::size_t count, float,
                        float* scores) {
    const Facts* facts = checked(segment, segment.facts + first, count);
    for (std::size_t i = 0; i < count; ++i) {
      const int band = band_of(facts[i]);
      const int step = band % 2 == 0 ? 255 - facts[i].lightness : facts[i].lightness;
      scores[i] = 1 - static_cast<float>(band << 16 | step << 8 | facts[i].hue) / (kBands << 16);
    }
  };
  return scan(segments, options.k, options.min_score, execution, place);
}

}  // namespace colorhist
