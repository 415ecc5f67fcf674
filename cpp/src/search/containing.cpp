#include "colorhist/containing.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <numeric>
#include <utility>

#include "base/parallel.hpp"
#include "base/require.hpp"
#include "search/color_scan.hpp"

namespace colorhist {
namespace {

using namespace detail;

struct Conditions {
  explicit Conditions(const ContainingQuery& query)
      : wanted(make(query, query.at_least, Limit::at_least)),
        unwanted(make(query, query.at_most, Limit::at_most)) {}

  static ColorCondition make(const ContainingQuery& query, const std::vector<ColorShare>& colors,
                             Limit limit) {
    require(!query.at_least.empty() || !query.at_most.empty(), "colors must not be empty");
    require(query.at_least.size() + query.at_most.size() <= kMaxConditions,
            "colors and exclude must hold at most 100 colors in all");
    return {ColorGauge::counting(colors, query.tolerance, query.subject), colors, limit};
  }

  /// Writes 1 for the rows that are allowed and meet both, and 0 for the others.
  void select(const Rows& rows, std::uint8_t* mask) const {
    Verdicts verdicts = first_verdicts(rows);
    wanted.screen(rows, verdicts);
    unwanted.screen(rows, verdicts);
    std::transform(verdicts.data(), verdicts.data() + rows.count, mask,
                   [](std::uint8_t verdict) { return verdict == kSure; });
    PerRow<std::uint32_t> unsure;
    std::size_t count = 0;
    for (const std::uint8_t *at = verdicts.data(), *end = at + rows.count;
         (at = static_cast<const std::uint8_t*>(std::memchr(at, kUnsure, end - at))) != nullptr;
         ++at) {
      unsure[count++] = static_cast<std::uint32_t>(at - verdicts.data());
    }
    constexpr std::size_t kLead = 4;
    for (std::size_t n = 0, fetched = 0; n < count; ++n) {
      for (; fetched < std::min(n + kLead, count); ++fetched) {
        wanted.gauge().fetch(rows.segment, rows.first + unsure[fetched]);
        unwanted.gauge().fetch(rows.segment, rows.first + unsure[fetched]);
      }
      const std::size_t row = rows.first + unsure[n];
      mask[unsure[n]] =
          wanted.is_met(rows.segment, row) && unwanted.is_met(rows.segment, row) ? 1 : 0;
    }
  }

  ColorCondition wanted, unwanted;
};

/// Calls visit(segment's number, rows) for each block of rows, on several threads.
template <class Visit>
void each_block(const std::vector<Segment>& segments, const Execution& execution, Visit visit) {
  std::vector<std::pair<std::size_t, std::size_t>> blocks;
  for (std::size_t number = 0; number < segments.size(); ++number) {
    for (std::size_t first = 0; first < segments[number].size; first += kScanBlock) {
      blocks.emplace_back(number, first);
    }
  }
  constexpr std::size_t kGrain = 256;
  parallel_each(blocks.size(), kGrain, execution, [&](std::size_t block, const Worker&) {
    const auto [number, first] = blocks[block];
    const Segment& segment = segments[number];
    visit(number, Rows{segment, first, std::min(kScanBlock, segment.size - first)});
  });
}

/// By the share that the unwanted colors leave.
std::vector<Match> rank_by_rest(std::vector<Segment> segments, const ColorCondition& unwanted,
                                const SearchOptions& options, const Execution& execution) {
  const auto score_block = [&](const Segment& segment, std::size_t first, std::size_t count, float,
                               float* scores) {
    const Rows rows{segment, first, count};
    Verdicts verdicts = first_verdicts(rows);
    unwanted.screen(rows, verdicts);
    Reading reading;
    for (std::size_t i = 0; i < count; ++i) {
      scores[i] = -1;
      if (verdicts[i] != 0) {
        unwanted.gauge().read(segment, first + i, reading);
        const int* own = reading.own.data();
        const int rest = kFullShare - std::accumulate(own, own + unwanted.gauge().size(), 0);
        scores[i] =
            unwanted.is_met(reading) ? static_cast<float>(std::max(rest, 0)) / kFullShare : -1;
      }
    }
  };
  // After k perfect scores the rest of a segment cannot matter, and they usually come early.
  constexpr std::size_t kRowsPerPerfect = 100;
  for (Segment& segment : segments) {
    std::size_t end = 0, perfect = 0;
    for (; end < segment.size && perfect < options.k && end / kRowsPerPerfect <= perfect;) {
      checkpoint(execution);
      PerRow<float> scores;
      const std::size_t count = std::min(kScanBlock, segment.size - end);
      score_block(segment, end, count, 0, scores.data());
      perfect += std::count(scores.data(), scores.data() + count, 1.0F);
      end += count;
    }
    segment.size = perfect < options.k ? segment.size : end;
  }
  return scan(segments, options.k, std::max(options.min_score, 0.0), execution, score_block);
}

}  // namespace

std::vector<std::vector<std::uint8_t>> select_containing(const std::vector<Segment>& segments,
                                                         const ContainingQuery& query,
                                                         const Execution& execution) {
  const Conditions conditions(query);
  std::vector<std::vector<std::uint8_t>> masks(segments.size());
  for (std::size_t number = 0; number < segments.size(); ++number) {
    masks[number].resize(segments[number].size);
  }
  each_block(segments, execution, [&](std::size_t number, const Rows& rows) {
    conditions.select(rows, &masks[number][rows.first]);
  });
  return masks;
}

std::vector<std::size_t> count_containing(const std::vector<Segment>& segments,
                                          const std::vector<ContainingQuery>& queries,
                                          const Execution& execution) {
  const std::vector<Conditions> prepared(queries.begin(), queries.end());
  std::vector<std::atomic<std::size_t>> counts(queries.size());
  each_block(segments, execution, [&](std::size_t, const Rows& rows) {
    for (std::size_t query = 0; query < prepared.size(); ++query) {
      PerRow<std::uint8_t> mask;
      prepared[query].select(rows, mask.data());
      // A narrow sum vectorizes several times better.
      std::uint16_t count = 0;
      for (std::size_t i = 0; i < rows.count; ++i) {
        count += mask[i];
      }
      counts[query] += count;
    }
  });
  return {counts.begin(), counts.end()};
}

std::vector<Match> search_containing(const std::vector<Segment>& segments,
                                     const ContainingQuery& query, const SearchOptions& options,
                                     const Execution& execution) {
  const Conditions conditions(query);
  const std::size_t count = query.at_least.size();
  if (count == 0) {
    return rank_by_rest(segments, conditions.unwanted, options, execution);
  }
  const ColorRanking ranking(std::vector(count, 1 / static_cast<double>(count)), false);
  return scan_colors(segments, conditions.wanted, conditions.unwanted, ranking, options, execution);
}

std::vector<double> color_shares(const std::vector<Segment>& segments,
                                 const std::vector<Match>& matches, const ContainingQuery& query) {
  const ColorGauge gauge = ColorGauge::counting(query.at_least, query.tolerance, query.subject);
  std::vector<double> shares;
  Reading reading;
  for (const Match& match : matches) {
    require(match.segment < segments.size() && match.row < segments[match.segment].size,
            "matches must be rows of these segments");
    gauge.read(segments[match.segment], match.row, reading);
    for (std::size_t color = 0; color < gauge.size(); ++color) {
      shares.push_back(static_cast<double>(reading.alone[color]) / kFullShare);
    }
  }
  return shares;
}

}  // namespace colorhist
