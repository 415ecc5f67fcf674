// The colors of a picture's subject, and how much each says about it.
// This folder decides stored bytes: see descriptor/recipe.hpp.
#pragma once

#include <vector>

#include "color/color_set.hpp"
#include "descriptor/thumbnail.hpp"

namespace colorhist::detail {

struct SubjectSamples {
  ColorSet colors;  ///< At least one.
  /// Each color's share of the subject. Without a backdrop, that is a guess: the same as `weights`.
  std::vector<float> shares;
  /// Shares that favor the subject's middle, where a product is, over whatever wears or holds it.
  std::vector<float> weights;
  double area;    ///< The subject's share of the picture.
  bool backdrop;  ///< Whether one was found, or the picture is a cutout.
  bool drawn;     ///< Whether the subject is mostly flat fills, with no light on them.
};

SubjectSamples sample_subject(const Thumbnail& picture);

}  // namespace colorhist::detail
