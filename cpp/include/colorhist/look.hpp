// All that search by example knows about an image: a vector, and two shorter forms of it that rule
// out most images unread. They are plain bytes, safe to read in any pattern.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "colorhist/execution.hpp"
#include "colorhist/image.hpp"

namespace colorhist {

/// The colors of the image and of its subject, its texture and its layout.
struct Look {
  static constexpr std::size_t kValues = 320;
  static constexpr int kLength = 200;  ///< Of the vector, but for rounding.

  std::int8_t values[kValues];
};

/// A Look along the directions in which the looks of photos differ most. Two gists are no farther
/// apart than their looks, but for rounding.
struct Gist {
  static constexpr std::size_t kValues = 64;

  std::int8_t values[kValues];
};

/// The first 16 values of a Gist in four bits each: eight in the low halves, then in the high.
struct Sketch {
  std::uint8_t bytes[8];
};

/// The look that describe() would give, in a fraction of the time.
Look describe_query(const ImageView& image, const Execution& execution = {});

/// How alike two images look, from 0 to 1. Unrelated photos score about 0.1.
double similarity(const Look& a, const Look& b);

/// A query that is close to `query` and to all of `like`, and unrelated to all of `unlike`.
Look refine(const Look& query, const std::vector<Look>& like, const std::vector<Look>& unlike = {},
            const Execution& execution = {});

}  // namespace colorhist
