// How a call runs: on how many threads, with which instruction set, and how to stop it.
// Threads live for one call only, so the library is safe to use after fork().
#pragma once

#include <functional>
#include <string_view>
#include <vector>

namespace colorhist {

struct Execution {
  /// The most threads to use; 0 means one for each core. No result depends on it.
  int threads = 0;
  /// Called often during long work, on the calling thread only. Throw from it to cancel the call.
  std::function<void()> poll = nullptr;
};

/// The instruction sets that this build and this CPU can run, slowest first:
/// "baseline" (SSE2 or NEON), then "avx2" and "avx512" where available.
std::vector<std::string_view> simd_levels();

/// The level in use: the fastest one, unless COLORHIST_SIMD or set_simd_level() names another.
std::string_view simd_level();

/// Sets the level for the whole process. Throws std::invalid_argument if it is not available.
void set_simd_level(std::string_view name);

}  // namespace colorhist
