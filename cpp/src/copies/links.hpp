// The pairs of copies among distinct pictures, and the groups that those make.
#pragma once

#include <vector>

#include "copies/key_index.hpp"
#include "copies/verify.hpp"

namespace colorhist::detail {

/// The collections that a picture is in, as bits. Within one collection, each is in both.
constexpr std::uint8_t kFirstSide = 1, kSecondSide = 2, kBothSides = 3;

/// Pictures that all differ in some byte, in an order that their bytes alone decide.
struct Distinct {
  std::vector<Picture> pictures;
  std::vector<std::uint8_t> sides;

  bool may_pair(Item a, Item b) const { return (sides[a] | sides[b]) == kBothSides; }
};

struct Link {
  Item a, b;
  Verdict verdict;
};

/// Each pair once, with a < b. Their number grows with that of the pictures, not with its square,
/// yet no copy is left unjoined because closer ones crowd it out.
std::vector<Link> find_links(const Distinct& items, double min_score, const Execution& execution);

/// A center and its copies, for each center. A picture with no copy left is a group of its own.
/// Adds the links to centers that it finds on the way.
std::vector<std::vector<Item>> form_groups(const Distinct& items, std::vector<Link>& links,
                                           double min_score, const Execution& execution);

}  // namespace colorhist::detail
