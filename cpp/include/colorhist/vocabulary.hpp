// The names that every search and filter understands: the basic words, everyday names such as
// "navy" or "sky blue", CSS names, and any of them after a modifier such as "dark" or "pale".
// Case does not matter, "grey" is "gray", and a hyphen is a space. See docs/color-search.md.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "colorhist/color.hpp"
#include "colorhist/contents.hpp"

namespace colorhist {

/// The color that best stands for a name, if the name is known.
std::optional<Rgb> typical_color(std::string_view name);

/// For each color, the best of about forty common names: "navy", "beige", "light blue", "red".
std::vector<std::string_view> fine_names(const std::vector<Lab>& colors);

/// The same, with each name a shade of the word given for its color.
std::vector<std::string_view> fine_names(const std::vector<Lab>& colors,
                                         const std::vector<ColorWord>& words);

/// The basic words, the everyday names, and then the CSS names that are neither.
std::vector<std::string_view> color_names();

}  // namespace colorhist
