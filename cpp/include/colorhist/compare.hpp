// How alike two histograms are. Weighted correlation compares any two, whatever their bins, by
// how much the bins overlap as spheres. The other measures go bin by bin.
#pragma once

#include <cstdint>
#include <vector>

#include "colorhist/execution.hpp"
#include "colorhist/histogram.hpp"

namespace colorhist {

/// wc is 1 minus the similarity. The rest work on shares, and need the same bins on both sides.
enum class Metric : std::uint8_t { wc, l1, l2, jensen };

/// Weighted correlation, from 0 (no colors within two radii) to 1. `radius` is 0.001 to 1000.
double similarity(const Histogram& a, const Histogram& b, double radius = kRadius,
                  const Execution& execution = {});

struct DistanceOptions {
  Metric metric = Metric::wc;
  double radius = kRadius;  ///< For wc only.
};

double distance(const Histogram& a, const Histogram& b, const DistanceOptions& options = {},
                const Execution& execution = {});

/// Writes rows.size() * columns.size() distances, row by row. Passing the same vector twice
/// halves the work, and gives an exactly symmetric matrix.
void pairwise_distances(const std::vector<Histogram>& rows, const std::vector<Histogram>& columns,
                        double* distances, const DistanceOptions& options = {},
                        const Execution& execution = {});

}  // namespace colorhist
