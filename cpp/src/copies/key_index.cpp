#include "copies/key_index.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "base/parallel.hpp"

namespace colorhist::detail {
namespace {

// There are this many times the root of the number of pictures.
constexpr double kCellsPerRoot = 2.2;
// A picture is filed in at least so many cells, and in more while cells would be smaller than this.
constexpr std::size_t kLeastFilings = 3;
constexpr std::size_t kSmallCell = 700;
// A turn that is not the usual one scores less by this much for each unit that it lacks in lean.
constexpr double kTurnCost = 30;
// A cell keeps this many times the mean, for each side, or a heap of copies would be quadratic.
constexpr std::size_t kCrowding = 6;

constexpr std::size_t kSamplesPerCell = 32, kTrainingRounds = 6;
constexpr std::size_t kBatch = 1024, kGrain = 256;

// Doubt is a key's distance from a window, over that of the window's cell plus this. A plain
// window, such as a horizon, is close to its cell and to thousands of keys, and must not crowd out
// the one match of a telling window.
constexpr double kCellSlack = 0.15;
constexpr int kDoubtSteps = 4096;
constexpr int kTopScore = kFullScore + kFullScore / 32;  // Rounding may lengthen a key.

CopyKey with_full_norm(const std::array<int, kKeySize>& sums) {
  double square = 0;
  for (const double sum : sums) {
    square += sum * sum;
  }
  const double norm = std::sqrt(square);
  CopyKey key{};
  for (int i = 0; i < kKeySize && norm > 0; ++i) {
    key.terms[i] = static_cast<std::int8_t>(std::lround(sums[i] / norm * kKeyNorm));
  }
  return key;
}

struct Filing {
  std::int16_t loss;
  std::uint8_t turn;
  std::uint32_t cell;

  bool operator<(const Filing& other) const {
    return std::tie(loss, turn, cell) < std::tie(other.loss, other.turn, other.cell);
  }
};

// The cells that a window like `key` is likeliest to be sent to. The first is where the key itself
// would be, so that a plain copy cannot be missed.
void choose_cells(const KeyTable& centers, const CopyKey& key, std::size_t count, KeyScores& scores,
                  std::vector<Filing>& chosen) {
  chosen.clear();
  if (is_blank(key)) {
    return;
  }
  const int usual = usual_turn(key);
  CopyKey turns[kTurns];
  for (int k = 0; k < kTurns; ++k) {
    turns[k] = turned(key, k ^ usual);
  }
  int best = 0;
  const auto key_of = [&](std::size_t k) -> const CopyKey& { return turns[k]; };
  scores.each(centers, kTurns, key_of, [&](std::size_t k) {
    best = k == 0 ? scores.highest() : best;
    const int par = best + static_cast<int>(kTurnCost * (lean(turns[0]) - lean(turns[k])));
    const auto worst = [&] { return chosen.size() < count ? kFullScore : chosen[0].loss; };
    scores.each_reaching(std::max(par - worst(), 1), [&](std::uint32_t cell) {
      const int loss = std::max(par - scores.of(cell), k == 0 ? 0 : 1);
      if (loss <= worst()) {
        chosen.push_back(
            {static_cast<std::int16_t>(loss), static_cast<std::uint8_t>(k ^ usual), cell});
        std::push_heap(chosen.begin(), chosen.end());
      }
      if (chosen.size() > count) {
        std::pop_heap(chosen.begin(), chosen.end());
        chosen.pop_back();
      }
    });
  });
}

// The score at which a key becomes one of the candidates.
int floor_for(const Candidates& found, int scale) {
  if (found.size < Candidates::kMost) {
    return kLeastScore;
  }
  return std::max(kTopScore + 1 - found.list.back().doubt * scale / kDoubtSteps, kLeastScore);
}

void offer(Candidates& found, Candidate candidate) {
  Candidate *first = found.list.data(), *end = first + found.size;
  Candidate* slot =
      std::find_if(first, end, [&](const Candidate& kept) { return kept.item == candidate.item; });
  if (slot != end) {
    const std::uint16_t doubt = std::min(slot->doubt, candidate.doubt);
    candidate = slot->score >= candidate.score ? *slot : candidate;
    candidate.doubt = doubt;
  } else if (found.size < Candidates::kMost) {
    ++found.size;
  } else {
    --slot;
  }
  for (; slot != first && slot[-1].doubt > candidate.doubt; --slot) {
    *slot = slot[-1];
  }
  *slot = candidate;
}

}  // namespace

KeyIndex::KeyIndex(const std::vector<Picture>& pictures, const std::vector<std::uint8_t>& sides,
                   const Execution& execution)
    : pictures_(pictures) {
  std::vector<CopyKey> keys(pictures.size());
  parallel_each(keys.size(), kGrain, execution, [&](std::size_t i, const Worker&) {
    keys[i] = whole_key(pictures[i].miniature());
  });
  train(keys, execution);
  file(keys, execution);

  std::size_t filed = 0;
  for (const Cell& cell : cells_) {
    filed += cell.entries.size();
  }
  const std::size_t most = kCrowding * (filed / cells_.size() + 1);
  parallel_each(cells_.size(), 1, execution, [&](std::size_t number, const Worker&) {
    std::vector<Entry>& entries = cells_[number].entries;
    if (entries.size() > most) {
      std::stable_sort(entries.begin(), entries.end(),
                       [](const Entry& x, const Entry& y) { return x.loss < y.loss; });
      std::size_t counts[4] = {}, kept = 0;
      for (const Entry& entry : entries) {
        if (++counts[sides[entry.item]] <= most) {
          entries[kept++] = entry;
        }
      }
      entries.resize(kept);
    }
    entries.shrink_to_fit();
    KeyTable& table = cells_[number].keys = KeyTable(entries.size());
    for (std::size_t row = 0; row < entries.size(); ++row) {
      table.set(row, turned(keys[entries[row].item], entries[row].turn));
    }
  });
}

// k-means on the first keys, in integers so that it is the same everywhere.
void KeyIndex::train(const std::vector<CopyKey>& keys, const Execution& execution) {
  const auto wanted = static_cast<std::size_t>(kCellsPerRoot * std::sqrt(keys.size()));
  std::vector<CopyKey> samples;
  for (std::size_t i = 0; i < keys.size() && samples.size() < kSamplesPerCell * wanted; ++i) {
    if (!is_blank(keys[i])) {
      samples.push_back(turned(keys[i], usual_turn(keys[i])));
    }
  }
  const std::size_t count = std::min(wanted, samples.size());
  centers_ = KeyTable(std::max<std::size_t>(count, 1));
  cells_.resize(centers_.size());
  for (std::size_t cell = 0; cell < count; ++cell) {
    centers_.set(cell, samples[cell]);
  }
  std::vector<std::size_t> nearest(samples.size());
  for (std::size_t round = 0; round < kTrainingRounds; ++round) {
    parallel_for((samples.size() + kBatch - 1) / kBatch, execution,
                 [&](std::size_t task, const Worker&) {
                   const std::size_t first = task * kBatch;
                   KeyScores scores;
                   scores.each(
                       centers_, std::min(kBatch, samples.size() - first),
                       [&](std::size_t i) -> const CopyKey& { return samples[first + i]; },
                       [&](std::size_t i) { nearest[first + i] = scores.best_row(); });
                 });
    std::vector<std::array<int, kKeySize>> sums(cells_.size());
    for (std::size_t i = 0; i < samples.size(); ++i) {
      for (int term = 0; term < kKeySize; ++term) {
        sums[nearest[i]][term] += samples[i].terms[term];
      }
    }
    for (std::size_t cell = 0; cell < count; ++cell) {
      centers_.set(cell, with_full_norm(sums[cell]));
    }
  }
}

void KeyIndex::file(const std::vector<CopyKey>& keys, const Execution& execution) {
  const auto filings =
      std::max<std::size_t>(kLeastFilings, kSmallCell * cells_.size() / (keys.size() + 1));
  std::vector<KeyScores> spaces(worker_count(keys.size(), execution));
  std::vector<std::vector<Filing>> chosen(std::min(64 * kGrain, keys.size()));
  for (std::size_t first = 0; first < keys.size(); first += chosen.size()) {
    const std::size_t count = std::min(chosen.size(), keys.size() - first);
    parallel_each(count, kGrain, execution, [&](std::size_t i, const Worker& worker) {
      choose_cells(centers_, keys[first + i], filings, spaces[worker.index], chosen[i]);
    });
    for (std::size_t i = 0; i < count; ++i) {
      for (const Filing& filing : chosen[i]) {
        cells_[filing.cell].entries.push_back(
            {static_cast<Item>(first + i), filing.loss, filing.turn});
      }
    }
  }
}

// The windows of a batch are sorted by cell, so that each cell is fetched from memory once.
std::vector<Candidates> KeyIndex::candidates(const std::vector<Item>& queries, const Wanted& wanted,
                                             const Execution& execution) const {
  std::vector<Candidates> found(queries.size());
  const std::size_t batches = (queries.size() + kBatch - 1) / kBatch;
  std::vector<Probes> spaces(worker_count(batches, execution), Probes(cells_.size()));
  parallel_for(batches, execution, [&](std::size_t batch, const Worker& worker) {
    const std::size_t first = batch * kBatch;
    Probes& probes = spaces[worker.index];
    route(&queries[first], std::min(kBatch, queries.size() - first), probes, worker.execution);
    KeyScores scores;
    for (std::size_t cell = 0; cell < cells_.size(); ++cell) {
      checkpoint(worker.execution);
      visit(cells_[cell], probes[cell], &queries[first], wanted, scores, &found[first]);
      probes[cell].clear();
    }
  });
  return found;
}

void KeyIndex::route(const Item* queries, std::size_t count, Probes& probes,
                     const Execution& execution) const {
  const Windows& windows = Windows::crops();
  std::vector<CopyKey> keys(windows.size());
  std::vector<std::uint8_t> turns(windows.size());
  KeyScores scores;
  for (std::size_t query = 0; query < count; ++query) {
    checkpoint(execution);
    windows.make_keys(pictures_[queries[query]].miniature(), keys.size(), keys.data());
    for (std::size_t i = 0; i < keys.size(); ++i) {
      turns[i] = static_cast<std::uint8_t>(usual_turn(keys[i]));
      keys[i] = turned(keys[i], turns[i]);
    }
    const auto key_of = [&](std::size_t i) -> const CopyKey& { return keys[i]; };
    scores.each(centers_, keys.size(), key_of, [&](std::size_t i) {
      if (scores.highest() > 0) {
        const auto scale = kTopScore - scores.highest() + kCellSlack * kFullScore;
        probes[scores.best_row()].push_back({keys[i], static_cast<std::uint16_t>(query),
                                             static_cast<std::uint16_t>(scale),
                                             static_cast<std::uint8_t>(i), turns[i]});
      }
    });
  }
}

void KeyIndex::visit(const Cell& cell, const std::vector<Probe>& probes, const Item* queries,
                     const Wanted& wanted, KeyScores& scores, Candidates* found) {
  const auto key_of = [&](std::size_t i) -> const CopyKey& { return probes[i].key; };
  scores.each(cell.keys, probes.size(), key_of, [&](std::size_t i) {
    const Probe& probe = probes[i];
    Candidates& best = found[probe.query];
    int least = floor_for(best, probe.scale);
    scores.each_reaching(least, [&](std::uint32_t row) {
      if (scores.of(row) < least || !wanted(queries[probe.query], cell.entries[row].item)) {
        return;
      }
      const Entry& entry = cell.entries[row];
      const int doubt = std::max(kTopScore - scores.of(row), 0) * kDoubtSteps / probe.scale;
      const int turn = turn_between(entry.turn, probe.turn);
      const int score = scores.of(row) + (probe.window == 0 && turn == 0 ? kPlainBonus : 0);
      offer(best, {entry.item, static_cast<std::uint16_t>(doubt), static_cast<std::int16_t>(score),
                   probe.window, static_cast<std::uint8_t>(turn)});
      least = floor_for(best, probe.scale);
    });
  });
}

}  // namespace colorhist::detail
