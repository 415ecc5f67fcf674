// Finds images that are the same picture: resized, cropped, turned, recolored or written on.
// docs/duplicates.md explains how. No result depends on the threads, the instruction set, or the
// order of the rows and their split into segments.
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "colorhist/descriptor.hpp"
#include "colorhist/segment.hpp"

namespace colorhist {

/// Copies score at least this, and about one in a million other pairs does. Exact ones score 1.
inline constexpr double kCopyScore = 0.5;

struct Location {
  std::size_t segment, row;
};

struct CopyPair {
  Location a, b;
  float score;
  bool recolored;  ///< Whether the colors differ in the part that the two share.
};

struct Duplicates {
  /// Best first. Of more than about 24 linked images, only enough pairs to join them.
  std::vector<CopyPair> pairs;
  /// Largest first, and in each the image with most pixels first. All the images of a group are
  /// copies of one of them, so a pair may lie across two groups, or outside any.
  std::vector<std::vector<Location>> groups;
};

struct DuplicateOptions {
  double min_score = kCopyScore;  ///< Above 0, and at most 1.
  /// Many exact copies are all paired with the first of them. This tells which is first, if not
  /// the order of the rows. It is called on the calling thread.
  std::function<bool(Location, Location)> comes_before = nullptr;
};

/// The copies within a collection.
Duplicates duplicates(const std::vector<Segment>& segments, const DuplicateOptions& options = {},
                      const Execution& execution = {});

/// The copies across two: each `a` is of the first, and each `b` of `others`, whose segments are
/// numbered on from the first's.
Duplicates duplicates_across(const std::vector<Segment>& segments,
                             const std::vector<Segment>& others,
                             const DuplicateOptions& options = {}, const Execution& execution = {});

/// The copies of `query`, which must be from describe(). Rows that score 0 are never found.
std::vector<Match> search_copies(const std::vector<Segment>& segments, const Descriptor& query,
                                 const SearchOptions& options = {100, kCopyScore},
                                 const Execution& execution = {});

}  // namespace colorhist
