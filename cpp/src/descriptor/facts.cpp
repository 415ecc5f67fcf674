#include "descriptor/facts.hpp"

#include <algorithm>
#include <cmath>

#include "descriptor/bytes.hpp"
#include "descriptor/color_layout.hpp"

namespace colorhist::detail {

Facts make_facts(const BinTable& bins) {
  double total = 0, lightness = 0, chroma = 0;
  for (int bin = 0; bin < BinTable::kSize; ++bin) {
    const Lab color = color_of(bins, bin);
    total += bins.shares[bin];
    lightness += bins.shares[bin] * color.l;
    chroma += bins.shares[bin] * std::sqrt(color.a * color.a + color.b * color.b);
  }
  Facts facts{};
  facts.lightness = to_byte(2.55 * lightness / std::max(total, 1.0));
  facts.colorfulness = to_byte(2 * chroma / std::max(total, 1.0));
  return facts;
}

}  // namespace colorhist::detail
