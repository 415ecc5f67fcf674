// The recipe of a descriptor: this folder fills every column, and these are the settings that its
// parts share. It draws on extract/, backdrop/ and subject/, and on the sizes at which files are
// decoded. Old and new descriptors must never mix in one index, so a change to any stored byte
// needs a new kDescriptorVersion and a step in upgrade.cpp. tests/test_recipe.py notices such a
// change.
#pragma once

#include "colorhist/binning.hpp"
#include "extract/clustering.hpp"

namespace colorhist::detail {

/// Of each channel, for the cells that pixels are summed into.
constexpr int kDescribedCellBits = 5;

/// Finer than the radius at which they are compared: bins as wide as that make scores noisy.
constexpr Adaptive kFineBins{6.5};

/// Fewer than a histogram takes: bins this fine have little way to move.
constexpr Passes kFinePasses{/*rule=*/2, /*settling=*/1};

}  // namespace colorhist::detail
