// Paints a few flags, then extracts, compares and searches their colors.
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <vector>

#include <colorhist/colorhist.hpp>

namespace ch = colorhist;

namespace {

/// Three upright stripes, stored the way a cv::Mat can be: as BGR, in rows with padding.
class Flag {
 public:
  static constexpr std::ptrdiff_t kWidth = 150, kHeight = 100, kRowBytes = 512;

  Flag(const char* country, const std::array<ch::Rgb, 3>& stripes) : country_(country) {
    for (std::ptrdiff_t y = 0; y < kHeight; ++y) {
      for (std::ptrdiff_t x = 0; x < kWidth; ++x) {
        const ch::Rgb color = stripes[3 * x / kWidth];
        std::uint8_t* pixel = &bytes_[y * kRowBytes + 3 * x];
        pixel[0] = color.b;
        pixel[1] = color.g;
        pixel[2] = color.r;
      }
    }
  }

  const char* country() const { return country_; }

  /// The columns from `left` on. Nothing is copied.
  ch::ImageView view(std::ptrdiff_t left = 0) const {
    return {&bytes_[3 * left], kWidth - left, kHeight, 3, kRowBytes, ch::ChannelOrder::bgr};
  }

 private:
  const char* country_;
  std::vector<std::uint8_t> bytes_ = std::vector<std::uint8_t>(kHeight * kRowBytes);
};

}  // namespace

int main() {
  const ch::Rgb white{255, 255, 255};
  const std::vector<Flag> flags = {
      {"France", {{{0, 38, 84}, white, {206, 17, 38}}}},
      {"Italy", {{{0, 140, 69}, white, {205, 33, 42}}}},
      {"Ireland", {{{22, 155, 98}, white, {255, 136, 62}}}},
      {"Belgium", {{{0, 0, 0}, {253, 218, 36}, {239, 51, 64}}}},
  };

  const ch::Histogram france = ch::histogram(flags[0].view());
  const std::vector<double> shares = france.shares();
  for (std::size_t i = 0; i < france.size(); ++i) {
    const ch::Rgb color = ch::to_rgb(france.colors()[i]);
    std::printf("France is %.0f%% #%02x%02x%02x\n", 100 * shares[i], color.r, color.g, color.b);
  }

  for (const Flag& flag : flags) {
    const double similarity = ch::similarity(france, ch::histogram(flag.view()));
    std::printf("France against %s: %.1f\n", flag.country(), similarity);
  }

  ch::Collection collection;
  for (const Flag& flag : flags) {
    collection.add(ch::describe(flag.view()));
  }
  const std::vector<ch::Segment> segments = collection.segments();

  const Flag mexico("Mexico", {{{0, 124, 71}, white, {206, 17, 38}}});
  const ch::Match alike = ch::search(segments, ch::describe(mexico.view())).front();
  std::printf("Mexico looks most like %s\n", flags[alike.row].country());

  ch::ContainingQuery yellow;
  yellow.at_least = {{ch::ColorWord::yellow, 0.25}};
  for (const ch::Match& match : ch::search_containing(segments, yellow)) {
    std::printf("%s is at least a quarter yellow\n", flags[match.row].country());
  }

  const ch::Descriptor scrap = ch::describe(flags[2].view(Flag::kWidth / 3));
  const ch::RegionMatch found = ch::search_region(segments, scrap).front();
  std::printf("The white and orange scrap is from %s\n", flags[found.row].country());
}
