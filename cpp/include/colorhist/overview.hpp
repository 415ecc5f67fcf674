// Questions about a whole collection, which read only each image's Facts.
#pragma once

#include <cstdint>
#include <vector>

#include "colorhist/segment.hpp"

namespace colorhist {

/// Writes a byte for each row, to serve as Segment::allowed: 1 if the row is allowed already, and
/// Facts::monochrome is as wanted.
void select_monochrome(const Segment& segment, bool wanted, std::uint8_t* selected);

/// The first `options.k` rows of an order in which neighbors look alike: vivid images around the
/// rainbow, muted ones on the way back, and then gray ones. Scores only fall along that order.
std::vector<Match> order_by_color(const std::vector<Segment>& segments,
                                  const SearchOptions& options = {},
                                  const Execution& execution = {});

}  // namespace colorhist
