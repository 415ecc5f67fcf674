// Search by example and by histogram, over segments or in a Collection.
#pragma once

#include <vector>

#include "colorhist/collection.hpp"
#include "colorhist/histogram.hpp"
#include "colorhist/segment.hpp"

namespace colorhist {

/// The images that look most like `query`, by similarity(). Exact up to 50,000 allowed rows.
std::vector<Match> search(const std::vector<Segment>& segments, const Look& query,
                          const SearchOptions& options = {}, const Execution& execution = {});

/// The same, but an image's score also rises with how well chains of similar images in the
/// collection join it to the query.
std::vector<Match> search_expanded(const std::vector<Segment>& segments, const Look& query,
                                   const SearchOptions& options = {},
                                   const Execution& execution = {});

/// The images with the closest mix of colors, by the similarity of `query` to their histograms.
std::vector<Match> search(const std::vector<Segment>& segments, const Histogram& query,
                          const SearchOptions& options = {}, const Execution& execution = {});

}  // namespace colorhist
