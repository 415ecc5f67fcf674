// Fills the part of a descriptor that colorhist/facts.hpp lays out.
#pragma once

#include "colorhist/contents.hpp"
#include "colorhist/facts.hpp"
#include "descriptor/thumbnail.hpp"

namespace colorhist::detail {

/// All that the pixels tell. The size and the mark of a provisional descriptor are left at 0.
Facts make_facts(const Thumbnail& image, const BinTable& bins);

}  // namespace colorhist::detail
