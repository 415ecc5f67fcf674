// The vocabulary's tables. A name is defined by a few examples in hex, the typical one first: it
// stands for the box around them, within their basic words. Where CSS has the name and means the
// same kind of color, its value is among the examples.
#pragma once

#include <string_view>

#include "color/shades.hpp"

namespace colorhist::detail {

struct WordEntry {
  std::string_view examples;  ///< Of the typical shades alone.
  Span lightness;             ///< Of all its shades, which modifiers divide up.
};

/// In the order of ColorWord.
inline constexpr WordEntry kWordEntries[kColorWords] = {
    {"0a0a0a 000000 1e1e23", {0, 20}},
    {"808080 5a5a5a b8b8b8 7c8088", {20, 88}},
    {"ffffff eeeeee faf8f0", {88, 100}},
    {"d01c1f ff0000 a81420 d81438", {12, 58}},
    {"f58220 ff6a00 ffa500 d86c20", {50, 85}},
    {"fadc1e ffff00 eab810 dcc840", {68, 98}},
    {"3a9a3a 008000 00ff00 2c6428 78a838 20a060", {10, 95}},
    {"2878d2 0000ff 58a0dc 1e50a0", {6, 92}},
    {"7b35a8 800080 9868d0 582c84", {10, 84}},
    {"f58fb8 ffb6c1 ff69b4 e0408c", {48, 93}},
    {"7a4a26 8b4513 583820 946438", {10, 74}},
};

struct NameEntry {
  std::string_view name, examples;
};

inline constexpr NameEntry kEverydayNames[] = {
    // Neutrals
    {"charcoal", "3a3d42 333333 4c4c4c 36454f"},
    {"slate", "667585 708090 4e5c6c 7c8ca4"},
    {"blue gray", "7890a8 587088 9cb0c4"},
    {"silver", "c0c0c0 a8aab0 d4d4d4"},
    {"off white", "f5f3ec e8e6e0 fafafa f0ece0"},
    {"ivory", "fcf8e6 fffff0 f2ecd8"},
    {"cream", "f8efd0 fffdd0 ece0c4 fbf3e0 fcf8c4"},
    // Browns
    {"beige", "dcc8a8 f5f5dc c8b498 e6d8c4 e8d8ac"},
    {"sand", "d8c090 c2b280 e4cea4 c8a878 dcc480"},
    {"khaki", "b8a878 f0e68c 9c8c60 a89c58"},
    {"tan", "c8a070 d2b48c b08454 d8a878 dcb870"},
    {"camel", "c0945c a87c48 c8a478"},
    {"taupe", "8c7c6c 6c5c50 b0a090 8c7870"},
    {"caramel", "b4702c 9c5c20 c88840"},
    {"bronze", "9c6c30 cd7f32 7c5828"},
    {"copper", "b46c3c 985430 c88050"},
    {"rust", "a8481c b7410e 843818 b85c34"},
    {"terracotta", "c4643c e2725b a85438"},
    {"chestnut", "7c4028 954535 603018"},
    {"coffee", "6a4a34 4c3424 7c5c44"},
    {"chocolate", "50301c 7b3f00 38200f 5c3828"},
    // Reds and pinks
    {"maroon", "701820 800000 501018 80303a"},
    {"burgundy", "741830 800020 4c1020 843048"},
    {"wine", "681c38 722f37 481028"},
    {"brick", "9c3c2c 843028 b84c3c"},
    {"crimson", "c01434 dc143c 980c28"},
    {"ruby", "b01038 9b111e d01450"},
    {"cherry", "c0102c 9c0c24 d82040"},
    {"scarlet", "ec2410 ff2400 cc1c14"},
    {"light red", "f45454 ff6b6b e44444 e87070"},
    {"coral", "f8745c ff7f50 e86860 fc9078"},
    {"salmon", "f8907c fa8072 e08070 fca894"},
    {"peach", "fcc09c ffdab9 f4a880 fcccb4"},
    {"apricot", "f8b070 fbceb1 eca060"},
    {"blush", "f0c0bc e0a0a4 f8d8d4"},
    {"rose", "e06c88 c85070 ec98a8 f03c78"},
    {"hot pink", "fc3c9c ff69b4 ff1493 e82880"},
    {"magenta", "d820a8 ff00ff b01880 bc1070"},
    {"fuchsia", "e828b0 ff00ff c82090"},
    // Oranges and yellows
    {"tangerine", "f88418 f07010 fc9c38"},
    {"amber", "f4a810 ffbf00 d88c10"},
    {"ochre", "c48c28 cc7722 b08428 d0a040"},
    {"gold", "e0b030 ffd700 c09428 d4b454"},
    {"mustard", "cca420 ffdb58 b08c18 c4a83c"},
    {"lemon", "f8ec40 fff700 f8f078 e8dc30"},
    // Greens
    {"lime", "98d828 00ff00 78b820 bcec48"},
    {"neon green", "39ff14 00ff00 20e040 80fc20"},
    {"olive", "6c6c2c 808000 484c24 7c7848 5c6838"},
    {"moss", "647c38 8a9a5b 485c28"},
    {"sage", "9cac88 809470 b4c4a4 88a48c"},
    {"forest", "245828 228b22 143c1c 305830"},
    {"emerald", "149c60 50c878 046c44"},
    {"jade", "30a078 00a86b 60b494"},
    {"mint", "a4e8c4 98ff98 80d0b0 c8f0dc"},
    {"teal", "147c80 008080 0c5058 309c98 207488"},
    {"blue green", "188c8c 106c74 28b0a0"},
    {"turquoise", "34c8c8 40e0d0 18a8b0 58ccdc 20c4b0"},
    {"aqua", "48dce0 00ffff 88e4e0 38c0cc 40e4cc"},
    // Blues
    {"cyan", "14d0ec 00ffff 00acdc 60e0f0"},
    {"light blue", "a4ccec add8e6 80acdc cce4f8 a8c0ec c0ecf8"},
    {"sky blue", "78b8ec 87ceeb 5c9cdc a0ccf4"},
    {"baby blue", "a8d4f4 89cff0 c4e0f8"},
    {"azure", "2890ec 007fff 58acf0"},
    {"denim", "44648c 344c70 6c8cb0 1560bd"},
    {"royal blue", "284cc4 4169e1 1830a0 1c50b4 1010b0"},
    {"cobalt", "1448b4 0047ab 2058d0 142c9c"},
    {"navy", "1c2850 000080 101830 143054 28304c"},
    {"indigo", "382c84 4b0082 242060 4844a4"},
    {"periwinkle", "98a0ec ccccff 7c84d8"},
    // Purples
    {"violet", "8444d0 ee82ee 7f00ff 602ca0 9c74d8"},
    {"lavender", "bca8e4 e6e6fa a08cd0 d4c4ec"},
    {"lilac", "c8a4d8 c8a2c8 b088c8 dcc4e8"},
    {"mauve", "ac7c9c 8c6078 c8a0bc a47cac b07c8c"},
    {"plum", "6c3060 8e4585 4c2044 703c58"},
    {"eggplant", "482448 614051 301834"},
};

/// What fine_names() chooses from, besides the basic words. No two are near synonyms.
inline constexpr std::string_view kFineNames[] = {
    "charcoal", "slate",   "silver",     "cream",       "beige",       "tan",       "taupe",
    "khaki",    "rust",    "dark brown", "maroon",      "coral",       "peach",     "pale pink",
    "rose",     "magenta", "gold",       "mustard",     "pale yellow", "lime",      "olive",
    "sage",     "mint",    "dark green", "light green", "teal",        "turquoise", "light blue",
    "denim",    "navy",    "lavender",   "mauve",       "plum"};

struct Modifier {
  std::string_view name;
  Span part;           ///< Of the range of lightness, from 0 to 1. If empty, lightness stays.
  Span chroma_factor;  ///< For the two ends of the box.
  double most_chroma;
};

inline constexpr Modifier kModifiers[] = {
    {"dark", {0, 0.35}, {0.3, 1}, kMostChroma},
    {"deep", {0.1, 0.45}, {0.7, 1}, kMostChroma},
    {"light", {0.65, 1}, {0.35, 1}, 65},
    {"pale", {0.72, 1}, {0.25, 1}, 36},
    {"pastel", {0.65, 1}, {0.35, 1}, 45},
    {"bright", {}, {1.25, 1.5}, kMostChroma},
    {"vivid", {}, {1.25, 1.5}, kMostChroma},
    {"neon", {}, {1.5, 1.5}, kMostChroma},
    {"muted", {}, {0.35, 0.6}, 45},
    {"dull", {}, {0.35, 0.6}, 45},
    {"dusty", {}, {0.35, 0.6}, 45},
};

/// The named colors of CSS Color Module Level 4, but for those that the tables above define.
inline constexpr NameEntry kCssNames[] = {
    {"aliceblue", "f0f8ff"},
    {"antiquewhite", "faebd7"},
    {"aquamarine", "7fffd4"},
    {"bisque", "ffe4c4"},
    {"blanchedalmond", "ffebcd"},
    {"blueviolet", "8a2be2"},
    {"burlywood", "deb887"},
    {"cadetblue", "5f9ea0"},
    {"chartreuse", "7fff00"},
    {"cornflowerblue", "6495ed"},
    {"cornsilk", "fff8dc"},
    {"darkblue", "00008b"},
    {"darkcyan", "008b8b"},
    {"darkgoldenrod", "b8860b"},
    {"darkgray", "a9a9a9"},
    {"darkgreen", "006400"},
    {"darkkhaki", "bdb76b"},
    {"darkmagenta", "8b008b"},
    {"darkolivegreen", "556b2f"},
    {"darkorange", "ff8c00"},
    {"darkorchid", "9932cc"},
    {"darkred", "8b0000"},
    {"darksalmon", "e9967a"},
    {"darkseagreen", "8fbc8f"},
    {"darkslateblue", "483d8b"},
    {"darkslategray", "2f4f4f"},
    {"darkturquoise", "00ced1"},
    {"darkviolet", "9400d3"},
    {"deeppink", "ff1493"},
    {"deepskyblue", "00bfff"},
    {"dimgray", "696969"},
    {"dodgerblue", "1e90ff"},
    {"firebrick", "b22222"},
    {"floralwhite", "fffaf0"},
    {"forestgreen", "228b22"},
    {"gainsboro", "dcdcdc"},
    {"ghostwhite", "f8f8ff"},
    {"goldenrod", "daa520"},
    {"greenyellow", "adff2f"},
    {"honeydew", "f0fff0"},
    {"indianred", "cd5c5c"},
    {"lavenderblush", "fff0f5"},
    {"lawngreen", "7cfc00"},
    {"lemonchiffon", "fffacd"},
    {"lightcoral", "f08080"},
    {"lightcyan", "e0ffff"},
    {"lightgoldenrodyellow", "fafad2"},
    {"lightgray", "d3d3d3"},
    {"lightgreen", "90ee90"},
    {"lightpink", "ffb6c1"},
    {"lightsalmon", "ffa07a"},
    {"lightseagreen", "20b2aa"},
    {"lightskyblue", "87cefa"},
    {"lightslategray", "778899"},
    {"lightsteelblue", "b0c4de"},
    {"lightyellow", "ffffe0"},
    {"limegreen", "32cd32"},
    {"linen", "faf0e6"},
    {"mediumaquamarine", "66cdaa"},
    {"mediumblue", "0000cd"},
    {"mediumorchid", "ba55d3"},
    {"mediumpurple", "9370db"},
    {"mediumseagreen", "3cb371"},
    {"mediumslateblue", "7b68ee"},
    {"mediumspringgreen", "00fa9a"},
    {"mediumturquoise", "48d1cc"},
    {"mediumvioletred", "c71585"},
    {"midnightblue", "191970"},
    {"mintcream", "f5fffa"},
    {"mistyrose", "ffe4e1"},
    {"moccasin", "ffe4b5"},
    {"navajowhite", "ffdead"},
    {"oldlace", "fdf5e6"},
    {"olivedrab", "6b8e23"},
    {"orangered", "ff4500"},
    {"orchid", "da70d6"},
    {"palegoldenrod", "eee8aa"},
    {"palegreen", "98fb98"},
    {"paleturquoise", "afeeee"},
    {"palevioletred", "db7093"},
    {"papayawhip", "ffefd5"},
    {"peachpuff", "ffdab9"},
    {"peru", "cd853f"},
    {"powderblue", "b0e0e6"},
    {"rebeccapurple", "663399"},
    {"rosybrown", "bc8f8f"},
    {"saddlebrown", "8b4513"},
    {"sandybrown", "f4a460"},
    {"seagreen", "2e8b57"},
    {"seashell", "fff5ee"},
    {"sienna", "a0522d"},
    {"slateblue", "6a5acd"},
    {"slategray", "708090"},
    {"snow", "fffafa"},
    {"springgreen", "00ff7f"},
    {"steelblue", "4682b4"},
    {"thistle", "d8bfd8"},
    {"tomato", "ff6347"},
    {"wheat", "f5deb3"},
    {"whitesmoke", "f5f5f5"},
    {"yellowgreen", "9acd32"},
};

}  // namespace colorhist::detail
