// Histograms and descriptors as vectors of a fixed length, for vector databases.
#pragma once

#include <vector>

#include "colorhist/descriptor.hpp"
#include "colorhist/execution.hpp"
#include "colorhist/histogram.hpp"

namespace colorhist {

/// Writes `dimensions` (8 to 1024) values for each histogram to `vectors`. Their dot products
/// approximate similarity(). A vector depends on its histogram and `dimensions` alone: not on the
/// other histograms, the platform or the release. Values past the first 512 are 0.
void embed(const std::vector<Histogram>& histograms, int dimensions, float* vectors,
           const Execution& execution = {});

/// The same for descriptors, as vectors of length 1 whose dot products rank as similarity() does,
/// and closely so below 320 dimensions. Values past the first 320 are 0. Vectors can be compared
/// while kDescriptorVersion stays the same.
void embed(const std::vector<Descriptor>& descriptors, int dimensions, float* vectors,
           const Execution& execution = {});

}  // namespace colorhist
