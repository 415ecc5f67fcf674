// The shorter forms of a Look, and how far rounding lets their distances stray from its own.
#pragma once

#include <array>

#include "colorhist/descriptor.hpp"
#include "descriptor/look.hpp"
#include "kernels/looks.hpp"

namespace colorhist::detail {

/// One step of a gist's and of a sketch's values, in steps of a look's.
constexpr int kGistStep = 2, kSketchStep = 14;

/// The most by which the distance between two gists can exceed that between their looks: each of 64
/// values is off by up to half a step, on both sides.
constexpr double kGistSlack = 16;
/// The same from a SketchQuery to a sketch: each of 16 values is off by up to 2 + 6 + 3.5.
constexpr double kSketchSlack = 46;

Gist make_gist(const Look& look);

SketchQuery make_sketch_query(const Gist& gist);

/// What is left of a look without the part that its gist stands for.
LookValues beyond_gist(const Look& look, const Gist& gist);

/// Fills in the look, the gist and the sketch.
void set_look(Descriptor& descriptor, const Look& look);

}  // namespace colorhist::detail
