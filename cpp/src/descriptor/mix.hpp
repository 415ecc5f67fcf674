// The plain histogram of a descriptor.
#pragma once

#include "colorhist/descriptor.hpp"

namespace colorhist::detail {

/// `histogram` has at most kDescriptorBins bins.
Mix make_mix(const Histogram& histogram);

}  // namespace colorhist::detail
