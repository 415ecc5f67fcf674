#include "kernels/words.hpp"

#include "kernels/word_rule.hpp"

namespace colorhist::detail {
namespace {

void name_colors(LabPlanes colors, std::size_t count, Label* words) {
  for (std::size_t i = 0; i < count; i += kLanes) {
    store(words + i, word_of(load(colors.l + i), load(colors.a + i), load(colors.b + i)));
  }
}

}  // namespace

const WordKernels WordKernels::COLORHIST_LEVEL = {name_colors};

}  // namespace colorhist::detail
