// Finds the images that have the query somewhere in them, at any size, and says where.
// docs/regions.md explains how.
#pragma once

#include <vector>

#include "colorhist/descriptor.hpp"
#include "colorhist/segment.hpp"

namespace colorhist {

/// In fractions of the image's width and height, from its top left corner.
struct Box {
  double left, top, right, bottom;
};

struct RegionMatch : Match {
  Box box;
};

/// Each image's score is that of its best box, and is 1 for the query's own image. Parts of the
/// query that were transparent or masked match anything.
std::vector<RegionMatch> search_region(const std::vector<Segment>& segments,
                                       const Descriptor& query, const SearchOptions& options = {},
                                       const Execution& execution = {});

}  // namespace colorhist
