// The parts of a row that the search for copies reads.
#pragma once

#include <cstring>

#include "search/top_k.hpp"

namespace colorhist::detail {

struct Picture {
  const Segment* segment;
  std::size_t row;

  const Miniature& miniature() const { return *checked(*segment, segment->miniature + row); }
  const BinTable& bins() const { return *checked(*segment, segment->bins + row); }
  const WindowMap& windows() const { return *checked(*segment, segment->windows + row); }
};

/// Like memcmp: 0 for exact copies.
inline int compare_bytes(const Picture& a, const Picture& b) {
  int order = std::memcmp(&a.miniature(), &b.miniature(), sizeof(Miniature));
  order = order != 0 ? order : std::memcmp(&a.bins(), &b.bins(), sizeof(BinTable));
  return order != 0 ? order : std::memcmp(&a.windows(), &b.windows(), sizeof(WindowMap));
}

}  // namespace colorhist::detail
