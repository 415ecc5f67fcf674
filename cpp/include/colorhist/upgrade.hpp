// Reads many stored descriptors at once. Upgrading one is real work, so it is shared among threads.
#pragma once

#include <cstddef>
#include <vector>

#include "colorhist/descriptor.hpp"
#include "colorhist/execution.hpp"

namespace colorhist {

/// from_bytes() for `count` descriptors of `size` bytes each, which lie one after another.
std::vector<Descriptor> from_bytes(int version, const void* bytes, std::size_t size,
                                   std::size_t count, const Execution& execution = {});

}  // namespace colorhist
