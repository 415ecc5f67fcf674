// libjpeg-turbo writes a row past the cache if its buffer is aligned to 32 bytes, and Pillow then
// has to fetch it back from memory to copy it. That makes a small photo take 40% longer to decode.
// Pillow takes the buffer from calloc, so all that can be done is to choose what calloc has next.
#include <array>
#include <cstdint>
#include <cstdlib>
#include <memory>

#include "bindings.hpp"

namespace colorhist::bindings {

void bind_heap(py::module_& module) {
  module.def("with_unaligned_block", [](std::size_t size, const py::function& allocate) {
    struct Free {
      void operator()(void* block) const { std::free(block); }
    };
    // Aligned blocks are held back. Every third is longer, which shifts those that follow it.
    std::array<std::unique_ptr<void, Free>, 12> held;
    for (std::size_t i = 0; i < held.size(); ++i) {
      const bool spacer = i % 3 == 2;
      held[i].reset(std::calloc(1, size + (spacer ? 16 : 0)));
      if (!spacer && reinterpret_cast<std::uintptr_t>(held[i].get()) % 32 != 0) {
        held[i].reset();
        break;
      }
    }
    allocate();
  });
}

}  // namespace colorhist::bindings
