#pragma once

#include "colorhist/contents.hpp"
#include "kernels/regions.hpp"

namespace colorhist::detail {

/// Prepares a query for the region kernels. Throws if it has no visible window.
RegionPattern make_pattern(const BinTable& bins, const WindowMap& windows, RegionScratch& scratch);

}  // namespace colorhist::detail
