// Names a subject's colors as people name photographed things: black cloth is dark gray in its
// photo, and navy has hardly any hue. tools/fit_subject_words.py fits the model.
#pragma once

#include <array>
#include <vector>

#include "colorhist/contents.hpp"
#include "subject/samples.hpp"

namespace colorhist::detail {

/// A value for each ColorWord. They add up to 1.
using WordChances = std::array<float, kColorWords>;

/// For each of the subject's colors, the chance of each word. A drawing's get their plain words.
std::vector<WordChances> name_colors(const SubjectSamples& subject);

/// Their mean, by the subject's weights.
WordChances word_shares(const SubjectSamples& subject, const std::vector<WordChances>& chances);

}  // namespace colorhist::detail
