#include "colorhist/words.hpp"

#include <algorithm>
#include <array>

#include "base/dispatch.hpp"
#include "kernels/words.hpp"

namespace colorhist {
namespace {

constexpr std::array<std::string_view, kColorWords> kNames = {"black",  "gray",   "white", "red",
                                                              "orange", "yellow", "green", "blue",
                                                              "purple", "pink",   "brown"};

}  // namespace

std::vector<ColorWord> color_words(const std::vector<Lab>& colors) {
  const std::size_t count = colors.size(), padded = count + detail::kPadding;
  std::vector<float> l(padded), a(padded), b(padded);
  for (std::size_t i = 0; i < count; ++i) {
    l[i] = static_cast<float>(colors[i].l);
    a[i] = static_cast<float>(colors[i].a);
    b[i] = static_cast<float>(colors[i].b);
  }
  std::vector<detail::Label> labels(padded);
  detail::kernels<detail::WordKernels>().name({l.data(), a.data(), b.data()}, count, labels.data());
  std::vector<ColorWord> words(count);
  for (std::size_t i = 0; i < count; ++i) {
    words[i] = static_cast<ColorWord>(labels[i]);
  }
  return words;
}

std::string_view name_of(ColorWord word) { return kNames.at(static_cast<std::size_t>(word)); }

std::optional<ColorWord> find_word(std::string_view name) {
  const auto index = std::find(kNames.begin(), kNames.end(), name) - kNames.begin();
  return index < kColorWords ? std::optional(static_cast<ColorWord>(index)) : std::nullopt;
}

}  // namespace colorhist
