// One query cannot repay the keys of every row's windows. To find the rows that it is a crop of,
// its first pass looks for the middle of each row in it instead.
#include <algorithm>
#include <array>
#include <limits>

#include "colorhist/copies.hpp"
#include "copies/verify.hpp"

namespace colorhist {
namespace {

using namespace detail;

// So many rows more than are wanted are compared in full, for each of the two kinds of key.
constexpr std::size_t kSpareRows = 200;

KeyTable in_every_turn(const Windows& windows, const Miniature& miniature) {
  std::vector<CopyKey> keys(windows.size());
  windows.make_keys(miniature, keys.size(), keys.data());
  KeyTable table(kTurns * keys.size());
  for (std::size_t row = 0; row < kTurns * keys.size(); ++row) {
    table.set(row, turned(keys[row / kTurns], static_cast<int>(row % kTurns)));
  }
  return table;
}

BlockScorer estimator(const Picture& query, const Windows& own, const KeyTable& table) {
  return
      [&](const Segment& segment, std::size_t first, std::size_t count, float, float* estimates) {
        std::array<CopyKey, kScanBlock> keys;
        for (std::size_t i = 0; i < count; ++i) {
          own.make_keys(Picture{&segment, first + i}.miniature(), 1, &keys[i]);
        }
        KeyScores scores;
        const auto key_of = [&](std::size_t i) -> const CopyKey& { return keys[i]; };
        scores.each(table, count, key_of, [&](std::size_t i) {
          const bool exact = compare_bytes(query, {&segment, first + i}) == 0;
          estimates[i] = static_cast<float>(exact ? 2 * kFullScore : scores.highest());
        });
      };
}

}  // namespace

std::vector<Match> search_copies(const std::vector<Segment>& segments, const Descriptor& query,
                                 const SearchOptions& options, const Execution& execution) {
  Segment alone;
  each_column([](const char*, auto& column, const auto& part) { column = &part; }, alone, query);
  const Picture picture{&alone, 0};
  const Comparer comparer(picture);
  const double least = std::max<double>(options.min_score, std::numeric_limits<float>::min());
  const RowScorer score = [&](const Segment& segment, std::size_t row, double) {
    return comparer.compare({&segment, row}, least).score;
  };
  const std::size_t rows = count_rows(segments), kept = std::min(options.k, rows) + kSpareRows;
  if (options.exact || rows <= 2 * kept) {
    return score_all(segments, options.k, least, execution, score);
  }
  std::vector<Match> shortlist;
  for (const auto& [own, sought] : {std::pair(&Windows::crops(), &Windows::crops()),
                                    std::pair(&Windows::middle(), &Windows::middles())}) {
    const KeyTable table = in_every_turn(*sought, query.miniature);
    const std::vector<Match> best =
        scan(segments, kept, 1, execution, estimator(picture, *own, table));
    shortlist.insert(shortlist.end(), best.begin(), best.end());
  }
  const auto place = [](const Match& match) { return std::pair(match.segment, match.row); };
  std::sort(shortlist.begin(), shortlist.end(),
            [&](const Match& x, const Match& y) { return place(x) < place(y); });
  const auto same = [&](const Match& x, const Match& y) { return place(x) == place(y); };
  shortlist.erase(std::unique(shortlist.begin(), shortlist.end(), same), shortlist.end());
  return rescore(segments, shortlist, options.k, least, execution, score);
}

}  // namespace colorhist
