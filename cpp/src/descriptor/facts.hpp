// Fills the part of a descriptor that colorhist/facts.hpp lays out.
#pragma once

#include "colorhist/contents.hpp"
#include "colorhist/facts.hpp"

namespace colorhist::detail {

/// All that the colors tell. The size and the mark of a provisional descriptor are left at 0.
Facts make_facts(const BinTable& bins);

}  // namespace colorhist::detail
