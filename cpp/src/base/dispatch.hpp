// Picks a topic's kernels for the instruction set in use. Call it outside the hot loop.
#pragma once

#include <cstdint>

namespace colorhist::detail {

enum class Level : std::uint8_t { baseline, avx2, avx512 };

Level active_level();

/// `Table` is a struct of function pointers with a static instance named after each level.
template <class Table>
const Table& kernels() {
  [[maybe_unused]] const Level level = active_level();
#ifdef COLORHIST_X86_LEVELS
  if (level != Level::baseline) {
    return level == Level::avx2 ? Table::avx2 : Table::avx512;
  }
#endif
  return Table::baseline;
}

}  // namespace colorhist::detail
