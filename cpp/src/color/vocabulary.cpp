#include "colorhist/vocabulary.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <string>
#include <utility>

#include "base/require.hpp"
#include "color/names.hpp"
#include "colorhist/words.hpp"

namespace colorhist {
namespace detail {
namespace {

constexpr std::size_t kLongestName = 64;
/// A modifier reaches this far beyond the lightness of a name that is no basic word.
constexpr double kLightnessRoom = 22;
/// The dark and light shades of a basic word reach this far, in radians, beyond its typical hues.
constexpr double kHueRoom = 0.6;

Shades from_examples(Shades::Kind kind, std::string_view examples) {
  constexpr std::size_t kDigits = 6;
  std::vector<Lab> colors;
  for (std::size_t at = 0; at < examples.size(); at += kDigits + 1) {
    std::uint32_t hex = 0;
    std::from_chars(examples.data() + at, examples.data() + at + kDigits, hex, 16);
    const auto byte = [hex](int i) { return static_cast<std::uint8_t>(hex >> 8 * i); };
    colors.push_back(to_lab({byte(2), byte(1), byte(0)}));
  }
  std::uint32_t words = 0;
  for (const ColorWord word : color_words(colors)) {
    words |= 1U << static_cast<int>(word);
  }
  return {kind, box_around(colors), words, to_rgb(colors[0])};
}

/// In lower case, with single spaces between words.
std::string tidy(std::string_view name) {
  std::string text;
  for (const char letter : name) {
    if (std::string_view(" \t\n\r-_").find(letter) == std::string_view::npos) {
      text += letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
    } else if (!text.empty() && text.back() != ' ') {
      text += ' ';
    }
  }
  for (std::size_t at = text.find("grey"); at != std::string::npos; at = text.find("grey")) {
    text.replace(at, 4, "gray");
  }
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

std::string joined(std::string_view name) {
  std::string text(name);
  text.erase(std::remove(text.begin(), text.end(), ' '), text.end());
  return text;
}

template <std::size_t Size>
std::optional<Shades> look_up(const NameEntry (&table)[Size], std::string_view name,
                              Shades::Kind kind) {
  const std::string key = joined(name);
  for (const NameEntry& entry : table) {
    if (joined(entry.name) == key) {
      return from_examples(kind, entry.examples);
    }
  }
  return std::nullopt;
}

/// The most colorful color of sRGB with this lightness and hue, up to `chroma`.
Rgb in_gamut(double l, double chroma, double hue) {
  for (;; chroma *= 0.95) {
    const Lab color{l, chroma * std::cos(hue), chroma * std::sin(hue)};
    if (chroma < 1 || delta_e(color, to_lab(to_rgb(color))) < 1) {
      return to_rgb(color);
    }
  }
}

Shades modified(Shades shades, const Modifier& modifier) {
  ColorBox& box = shades.box;
  Span range{std::max(box.l.low - kLightnessRoom, 0.0),
             std::min(box.l.high + kLightnessRoom, 100.0)};
  const Lab before = to_lab(shades.typical);
  const bool is_word = shades.kind == Shades::Kind::word;
  if (is_word) {
    range = kWordEntries[static_cast<int>(color_words({before})[0])].lightness;
  }
  double l = before.l;
  if (modifier.part.high > 0) {
    const auto at = [range](double part) { return range.low + part * (range.high - range.low); };
    box.l = {at(modifier.part.low), at(modifier.part.high)};
    l = (box.l.low + box.l.high) / 2;
    box.half_width = std::min(box.half_width + (is_word ? kHueRoom : 0), kPi);
  }
  box.chroma.high = std::min(box.chroma.high * modifier.chroma_factor.high, modifier.most_chroma);
  box.chroma.low = std::min(box.chroma.low * modifier.chroma_factor.low, box.chroma.high);
  const double factor = (modifier.chroma_factor.low + modifier.chroma_factor.high) / 2;
  const double chroma =
      std::clamp(std::hypot(before.a, before.b) * factor, box.chroma.low, box.chroma.high);
  shades.typical = in_gamut(l, chroma, std::atan2(before.b, before.a));
  // The result may not be as colorful as the box asks, or may have another word: pale red is pink.
  const Lab after = to_lab(shades.typical);
  box.chroma.low = std::min(box.chroma.low, std::hypot(after.a, after.b));
  shades.words |= 1U << static_cast<int>(color_words({after})[0]);
  shades.kind = Shades::Kind::name;
  return shades;
}

std::optional<Shades> parse(std::string_view name) {
  if (const std::optional<ColorWord> word = find_word(name)) {
    return shades_of(*word);
  }
  if (auto shades = look_up(kEverydayNames, name, Shades::Kind::name)) {
    return shades;
  }
  const std::size_t first = name.find(' '), last = name.rfind(' ');
  if (first == std::string_view::npos) {
    return look_up(kCssNames, name, Shades::Kind::value);
  }
  for (const Modifier& modifier : kModifiers) {
    if (modifier.name == name.substr(0, first)) {
      if (const std::optional<Shades> rest = parse(name.substr(first + 1))) {
        return modified(*rest, modifier);
      }
    }
  }
  // "Navy blue" is navy, but "lime blue" is nothing.
  const std::optional<ColorWord> word = find_word(name.substr(last + 1));
  const auto head = look_up(kEverydayNames, name.substr(0, last), Shades::Kind::name);
  if (word && head && (head->words & shades_of(*word).words) != 0) {
    return head;
  }
  return look_up(kCssNames, name, Shades::Kind::value);
}

}  // namespace

Shades shades_of(Rgb value) {
  return {Shades::Kind::value, box_around({to_lab(value)}), kAllWords, value};
}

Shades shades_of(ColorWord word) {
  require(static_cast<int>(word) < kColorWords, "color is no ColorWord");
  return from_examples(Shades::Kind::word, kWordEntries[static_cast<int>(word)].examples);
}

std::optional<Shades> shades_of(std::string_view name) {
  const std::string text = tidy(name);
  const std::optional<Shades> shades = text.size() > kLongestName ? std::nullopt : parse(text);
  return shades && shades->kind == Shades::Kind::value ? shades_of(shades->typical) : shades;
}

}  // namespace detail

using namespace detail;

std::optional<Rgb> typical_color(std::string_view name) {
  const std::optional<Shades> shades = shades_of(name);
  return shades ? std::optional(shades->typical) : std::nullopt;
}

std::vector<std::string_view> fine_names(const std::vector<Lab>& colors) {
  return fine_names(colors, color_words(colors));
}

std::vector<std::string_view> fine_names(const std::vector<Lab>& colors,
                                         const std::vector<ColorWord>& words) {
  require(words.size() == colors.size(), "words must have an entry for each color");
  struct Choice {
    std::string_view name;
    Shades shades;
    Lab typical;
  };
  static const std::vector<Choice> choices = [] {
    std::vector<std::string_view> names = color_names();
    names.resize(kColorWords);
    names.insert(names.end(), std::begin(kFineNames), std::end(kFineNames));
    std::vector<Choice> all;
    for (const std::string_view name : names) {
      const Shades shades = *shades_of(name);
      all.push_back({name, shades, to_lab(shades.typical)});
    }
    return all;
  }();
  // The nearest box wins, and among boxes that overlap, the nearest typical color.
  constexpr double kTypicalWeight = 0.5;
  std::vector<std::string_view> names;
  for (std::size_t i = 0; i < colors.size(); ++i) {
    const ColorBox point = box_around({colors[i]});
    double least = std::numeric_limits<double>::infinity();
    names.push_back(name_of(words[i]));
    for (const Choice& choice : choices) {
      if ((choice.shades.words >> static_cast<int>(words[i]) & 1U) != 0) {
        const double distance = std::sqrt(least_square_distance(point, choice.shades.box)) +
                                kTypicalWeight * delta_e(colors[i], choice.typical);
        names[i] = distance < least ? choice.name : names[i];
        least = std::min(least, distance);
      }
    }
  }
  return names;
}

std::vector<std::string_view> color_names() {
  std::vector<std::string_view> names(kColorWords);
  for (int word = 0; word < kColorWords; ++word) {
    names[word] = name_of(static_cast<ColorWord>(word));
  }
  for (const NameEntry& entry : kEverydayNames) {
    names.push_back(entry.name);
  }
  for (const NameEntry& entry : kCssNames) {
    names.push_back(entry.name);
  }
  return names;
}

}  // namespace colorhist
