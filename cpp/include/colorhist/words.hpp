// The eleven basic color words of English, and which of them people would use for a color.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "colorhist/color.hpp"
#include "colorhist/contents.hpp"

namespace colorhist {

/// Navy is blue, maroon is red, olive is green and tan is brown. Every CPU gives the same word.
std::vector<ColorWord> color_words(const std::vector<Lab>& colors);

/// In lower case: "black", "gray" and so on.
std::string_view name_of(ColorWord word);

/// The word with exactly this name, if there is one.
std::optional<ColorWord> find_word(std::string_view name);

}  // namespace colorhist
