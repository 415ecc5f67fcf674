// Finds, for each of many pictures, the few others that are most like one of its windows.
//
// Keys are clustered into cells, about as many as the root of their number. A window is compared
// with the keys of its nearest cell alone. To make up for that, each whole picture is filed in
// several cells, in whichever turns suit them: there are far fewer pictures than windows.
#pragma once

#include <array>
#include <functional>
#include <vector>

#include "colorhist/execution.hpp"
#include "copies/keys.hpp"
#include "copies/picture.hpp"

namespace colorhist::detail {

/// A picture's position in a list.
using Item = std::uint32_t;

/// The whole of `item`, once turned, looks like a window of another picture.
struct Candidate {
  Item item;
  std::uint16_t doubt;  ///< Lower is likelier.
  std::int16_t score;   ///< Of the window, which is the closest and need not be the likeliest.
  std::uint8_t window, turn;
};

/// Likeliest first, each item at most once.
struct Candidates {
  static constexpr std::size_t kMost = 24;
  std::array<Candidate, kMost> list;
  std::uint32_t size = 0;
};

class KeyIndex {
 public:
  using Wanted = std::function<bool(Item query, Item item)>;

  /// The pictures must be in random order, and outlive this. A crowded cell keeps some of each of
  /// the `sides`, which are below 4.
  KeyIndex(const std::vector<Picture>& pictures, const std::vector<std::uint8_t>& sides,
           const Execution& execution);

  /// For each of `queries`, among the items that are wanted.
  std::vector<Candidates> candidates(const std::vector<Item>& queries, const Wanted& wanted,
                                     const Execution& execution) const;

 private:
  struct Entry {
    Item item;
    std::int16_t loss;  ///< How much better its best cell suits it.
    std::uint8_t turn;
  };
  struct Cell {
    std::vector<Entry> entries;
    KeyTable keys;
  };

  /// A window in its usual turn, on its way to a cell.
  struct Probe {
    CopyKey key;
    std::uint16_t query, scale;
    std::uint8_t window, turn;
  };
  using Probes = std::vector<std::vector<Probe>>;  ///< For each cell.

  void train(const std::vector<CopyKey>& keys, const Execution& execution);
  void file(const std::vector<CopyKey>& keys, const Execution& execution);
  void route(const Item* queries, std::size_t count, Probes& probes,
             const Execution& execution) const;
  static void visit(const Cell& cell, const std::vector<Probe>& probes, const Item* queries,
                    const Wanted& wanted, KeyScores& scores, Candidates* found);

  const std::vector<Picture>& pictures_;
  KeyTable centers_;
  std::vector<Cell> cells_;
};

}  // namespace colorhist::detail
