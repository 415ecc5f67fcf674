// The plain histogram of a descriptor.
#pragma once

#include "colorhist/descriptor.hpp"
#include "kernels/layout.hpp"

namespace colorhist::detail {

/// `histogram` has at most kDescriptorBins bins.
Mix make_mix(const Histogram& histogram);

/// Writes kDescriptorBins colors and weights, and returns how many bins are in use.
std::size_t open_mix(const Mix& mix, LabPlanes colors, float* weights);

}  // namespace colorhist::detail
