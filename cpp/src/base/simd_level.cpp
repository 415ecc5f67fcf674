#include <array>
#include <atomic>
#include <cstdlib>
#include <stdexcept>
#include <string>

#include "base/dispatch.hpp"
#include "colorhist/execution.hpp"

#ifdef COLORHIST_X86_LEVELS
#include <cpuid.h>
#endif

namespace colorhist {
namespace {

using detail::Level;

constexpr std::array<std::string_view, 3> kNames = {"baseline", "avx2", "avx512"};

// Reads CPUID itself because __builtin_cpu_supports does not link under clang-cl.
Level fastest_level() {
#ifdef COLORHIST_X86_LEVELS
  const auto has = [](unsigned bits, unsigned wanted) { return (bits & wanted) == wanted; };
  unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
  if (__get_cpuid(1, &eax, &ebx, &ecx, &edx) == 0 || !has(ecx, bit_OSXSAVE | bit_AVX | bit_FMA) ||
      __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) == 0) {
    return Level::baseline;
  }
  // The operating system must also save the wide registers.
  constexpr unsigned kYmmState = 0x06, kZmmState = 0xe6;
  unsigned saved = 0;
  __asm__("xgetbv" : "=a"(saved), "=d"(edx) : "c"(0));
  if (has(saved, kYmmState) && has(ebx, bit_AVX2 | bit_BMI | bit_BMI2)) {
    const bool wide =
        has(saved, kZmmState) && has(ebx, bit_AVX512F | bit_AVX512BW | bit_AVX512DQ | bit_AVX512VL);
    return wide ? Level::avx512 : Level::avx2;
  }
#endif
  return Level::baseline;
}

Level level_named(std::string_view name, const std::string& argument) {
  const std::vector<std::string_view> levels = simd_levels();
  std::string choices;
  for (std::size_t i = 0; i < levels.size(); ++i) {
    if (levels[i] == name) {
      return static_cast<Level>(i);
    }
    choices.append(i == 0 ? "" : ", ").append(levels[i]);
  }
  throw std::invalid_argument(argument + " must be a level that this CPU can run: " + choices);
}

std::atomic<Level>& current_level() {
  static std::atomic<Level> level = [] {
    const char* forced = std::getenv("COLORHIST_SIMD");
    return forced != nullptr && *forced != '\0' ? level_named(forced, "COLORHIST_SIMD")
                                                : fastest_level();
  }();
  return level;
}

}  // namespace

Level detail::active_level() { return current_level().load(std::memory_order_relaxed); }

std::vector<std::string_view> simd_levels() {
  return {kNames.begin(), kNames.begin() + static_cast<int>(fastest_level()) + 1};
}

std::string_view simd_level() { return kNames[static_cast<std::size_t>(detail::active_level())]; }

void set_simd_level(std::string_view name) { current_level() = level_named(name, "level"); }

}  // namespace colorhist
