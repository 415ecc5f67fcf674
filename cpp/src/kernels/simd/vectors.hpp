// The vector types that kernels are written in, and the few operations that GCC and Clang's vector
// extensions lack. With one lane (MSVC) they are plain scalars, so a kernel must use the result of
// a comparison only as the condition of `?:`, or through the helpers here.
//
// Include this from kernel sources only. All of it has internal linkage, and kernels must call no
// inline function or template from outside this folder, `std::` included: the linker would keep
// one copy of it for all levels, and baseline code could end up running AVX.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#ifndef COLORHIST_LANES
#if !defined(__GNUC__) && !defined(__clang__)
#define COLORHIST_LANES 1
#elif defined(__AVX512F__)
#define COLORHIST_LANES 16
#define COLORHIST_X86(name) _mm512_##name
#elif defined(__AVX2__)
#define COLORHIST_LANES 8
#define COLORHIST_X86(name) _mm256_##name
#elif defined(__SSE2__)
#define COLORHIST_LANES 4
#define COLORHIST_X86(name) _mm_##name
#else
#define COLORHIST_LANES 4
#endif
#endif

#ifdef COLORHIST_X86
// GCC 12 warns about the deliberately undefined operands in its own AVX-512 intrinsics.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wuninitialized"
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <immintrin.h>
#pragma GCC diagnostic pop
#elif COLORHIST_LANES == 1
#include <math.h>  // NOLINT(modernize-deprecated-headers): <cmath>'s overloads are shared inlines.
#elif defined(__aarch64__) && COLORHIST_LANES == 4
#define COLORHIST_NEON
#include <arm_neon.h>
#endif

// Before a short loop of fixed length that compilers would not always unroll.
#if defined(__clang__)
#pragma clang diagnostic ignored "-Wpass-failed"
#define COLORHIST_UNROLL _Pragma("clang loop unroll(full)")
#elif defined(__GNUC__)
#define COLORHIST_UNROLL _Pragma("GCC unroll 32")
#else
#define COLORHIST_UNROLL
#endif

#if defined(__GNUC__) || defined(__clang__)
#define COLORHIST_RARELY(condition) __builtin_expect(condition, false)
// For a function or lambda to which a call would cost the loop around it all its registers.
#define COLORHIST_INLINE __attribute__((always_inline))
#else
#define COLORHIST_INLINE
#define COLORHIST_RARELY(condition) (condition)
#endif

namespace colorhist::detail {
namespace {

constexpr int kLanes = COLORHIST_LANES;

#if COLORHIST_LANES == 1
template <class T, int N = 1>
using Vector = T;
#else
template <class T, int N>
struct VectorOf {
  typedef T Type __attribute__((vector_size(N * sizeof(T))));  // NOLINT(modernize-use-using)
};
/// By default as many values as fill a register.
template <class T, int N = kLanes * 4 / sizeof(T)>
using Vector = typename VectorOf<T, N>::Type;
#endif

using Floats = Vector<float>;
using Ints = Vector<std::int32_t>;
using Uints = Vector<std::uint32_t>;
using Doubles = Vector<double>;
using Longs = Vector<std::int64_t>;
constexpr int kDoubleLanes = sizeof(Doubles) / sizeof(double);

template <class V>
inline V load(const void* from) {
  V value;
  std::memcpy(&value, from, sizeof value);
  return value;
}
inline Floats load(const float* from) { return load<Floats>(from); }
inline Ints load(const std::int32_t* from) { return load<Ints>(from); }
inline Uints load(const std::uint32_t* from) { return load<Uints>(from); }
inline Doubles load(const double* from) { return load<Doubles>(from); }

template <class V>
inline void store(void* to, V value) {
  std::memcpy(to, &value, sizeof value);
}

/// How far ahead of a stream to prefetch, in bytes.
constexpr std::size_t kReadAhead = 4096;

/// Starts to load the memory `ahead` bytes past `at`, which need not exist.
inline void prefetch([[maybe_unused]] const void* at, [[maybe_unused]] std::size_t ahead = 0) {
#if COLORHIST_LANES > 1
  // NOLINTNEXTLINE(performance-no-int-to-ptr): as a pointer, the sum could be out of bounds.
  __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(at) + ahead));
#endif
}

/// The same for `size` bytes. The hardware's own prefetching stops at each page.
inline void fetch_ahead(const void* at, std::size_t size, std::size_t ahead) {
  for (std::size_t line = 0; line < size; line += 64) {
    prefetch(at, ahead + line);
  }
}

/// `value`, worked out here and hidden from the optimizer, which would otherwise move it to where
/// it is used, or trade plain loads for slower work on lanes.
template <class T>
inline T pinned(T value) {
#if COLORHIST_LANES > 1
  __asm__ volatile("" : "+r"(value));
#endif
  return value;
}
inline Floats pinned(Floats value) {
#if defined(COLORHIST_X86)
  __asm__ volatile("" : "+v"(value));
#elif defined(COLORHIST_NEON)
  __asm__ volatile("" : "+w"(value));
#endif
  return value;
}

/// The same bits as another type.
template <class To, class From>
inline To bits_as(From value) {
  static_assert(sizeof(To) == sizeof(From));
  return load<To>(&value);
}

/// Converts lane by lane, as a cast would.
template <class To, class From>
inline To convert(From value) {
#if COLORHIST_LANES == 1
  return static_cast<To>(value);
#else
  return __builtin_convertvector(value, To);
#endif
}

/// Byte `index` of each lane: red, green, blue or alpha of a Pixel.
inline Ints channel(Uints pixels, int index) { return bits_as<Ints>(pixels >> 8 * index & 0xffU); }

template <class T>
inline Vector<T> splat(T value) {
  return value - Vector<T>{};
}

/// The lanes of a vector, to index or loop over.
template <class T, class V = Vector<T>>
struct Lanes {
  explicit Lanes(V vector) { store(at, vector); }
  T at[sizeof(V) / sizeof(T)];
};

/// Where a lane's 64-bit word is kept in two vectors, so that nothing has to cross the 16-byte
/// parts of a register on its way there or back.
constexpr int slot_of(int lane) { return lane % 4 / 2 * (kLanes / 2) + lane / 4 * 2 + lane % 2; }

/// 0, 1, 2 and so on.
inline Ints lane_numbers() {
  static constexpr std::int32_t kNumbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  return load(kNumbers);
}

/// Where `x` is NaN, both return `y`.
template <class V>
inline V min(V x, V y) {
  return x < y ? x : y;
}
template <class V>
inline V max(V x, V y) {
  return x > y ? x : y;
}

inline Floats abs(Floats x) { return bits_as<Floats>(bits_as<Ints>(x) & INT32_MAX); }
inline Doubles abs(Doubles x) { return bits_as<Doubles>(bits_as<Longs>(x) & INT64_MAX); }

#if defined(COLORHIST_X86)
// GCC 12 turns `?:` against a constant into a comparison and a blend.
inline Floats min(Floats x, Floats y) { return COLORHIST_X86(min_ps)(x, y); }
inline Floats max(Floats x, Floats y) { return COLORHIST_X86(max_ps)(x, y); }
inline Floats sqrt(Floats x) { return COLORHIST_X86(sqrt_ps)(x); }
inline Doubles sqrt(Doubles x) { return COLORHIST_X86(sqrt_pd)(x); }
#elif defined(COLORHIST_NEON)
inline Floats sqrt(Floats x) { return vsqrtq_f32(x); }
inline Doubles sqrt(Doubles x) { return vsqrtq_f64(x); }
#elif COLORHIST_LANES == 1
inline Floats sqrt(Floats x) { return ::sqrtf(x); }
inline Doubles sqrt(Doubles x) { return ::sqrt(x); }
#else
inline Floats sqrt(Floats x) {
  for (int i = 0; i < kLanes; ++i) {
    x[i] = __builtin_sqrtf(x[i]);
  }
  return x;
}
inline Doubles sqrt(Doubles x) {
  for (int i = 0; i < kDoubleLanes; ++i) {
    x[i] = __builtin_sqrt(x[i]);
  }
  return x;
}
#endif

/// x * y + z, fused where the CPU can. The last bit then differs between levels, so this is for
/// scores only, never for anything that decides bins or is stored.
inline Floats fused(Floats x, Floats y, Floats z) {
#if defined(COLORHIST_X86) && defined(__FMA__)
  return COLORHIST_X86(fmadd_ps)(x, y, z);
#elif defined(COLORHIST_NEON)
  return vfmaq_f32(z, x, y);
#else
  return x * y + z;
#endif
}

/// x * y + z, with the same bits at every level unless `Fused`.
template <bool Fused, class V>
inline V add_product(V x, V y, V z) {
  if constexpr (Fused) {
    return fused(x, y, z);
  } else {
    return x * y + z;
  }
}

/// Bit i is set where lane i of a comparison of 32-bit values is true.
template <class Mask>
inline std::uint32_t true_lanes(Mask mask) {
#if COLORHIST_LANES == 1
  return mask ? 1U : 0U;
#elif defined(COLORHIST_X86) && COLORHIST_LANES == 16
  return _mm512_movepi32_mask(bits_as<__m512i>(mask));
#elif defined(COLORHIST_X86)
  return COLORHIST_X86(movemask_ps)(bits_as<Floats>(mask));
#elif defined(COLORHIST_NEON)
  return vaddvq_u32(bits_as<uint32x4_t>(mask) & uint32x4_t{1, 2, 4, 8});
#else
  std::uint32_t bits = 0;
  for (int i = 0; i < kLanes; ++i) {
    bits |= (mask[i] & 1U) << i;
  }
  return bits;
#endif
}

/// The position of the lowest set bit; `bits` is not 0.
inline int lowest_bit(std::uint32_t bits) {
#if COLORHIST_LANES == 1
  int position = 0;
  while ((bits >> position & 1U) == 0) {
    ++position;
  }
  return position;
#else
  return __builtin_ctz(bits);
#endif
}

/// Folds the lanes into one by halves. The order of a floating-point sum depends on the level.
template <class T, class V, class Fold>
inline T reduce(V vector, Fold fold) {
  constexpr int kCount = sizeof(V) / sizeof(T);
  if constexpr (kCount <= 2) {
    const Lanes<T, V> lanes(vector);
    return kCount == 1 ? lanes.at[0] : fold(lanes.at[0], lanes.at[kCount - 1]);
  } else {
    using Half = Vector<T, kCount / 2>;
    const Lanes<Half, V> halves(vector);
    return reduce<T>(fold(halves.at[0], halves.at[1]), fold);
  }
}
inline float lowest(Floats x) {
  return reduce<float>(x, [](auto p, auto q) { return min(p, q); });
}
inline float highest(Floats x) {
  return reduce<float>(x, [](auto p, auto q) { return max(p, q); });
}
inline float sum(Floats x) {
  return reduce<float>(x, [](auto p, auto q) { return p + q; });
}
inline double sum(Doubles x) {
  return reduce<double>(x, [](auto p, auto q) { return p + q; });
}

/// x = 2^exponent * m with m between sqrt(1/2) and sqrt(2), and ln m = 2 atanh((m - 1) / (m + 1)).
template <class T, class Word, int MantissaBits, int Terms>
inline Vector<T> series_log(Vector<T> x) {
  using V = Vector<T>;
  constexpr Word kUnit = Word{1} << MantissaBits;
  const auto root_half = bits_as<Word>(static_cast<T>(0.7071067811865476));
  const auto one = bits_as<Word>(T{1});
  const Vector<Word> shifted = bits_as<Vector<Word>>(x) + (one - root_half);
  // Adding an integer to the bits of 2^MantissaBits converts it, which SSE2 and AVX2 cannot do.
  const V exponent = bits_as<V>((shifted >> MantissaBits) | bits_as<Word>(static_cast<T>(kUnit))) -
                     static_cast<T>(kUnit + (one >> MantissaBits));
  const V m = bits_as<V>((shifted & (kUnit - 1)) + root_half);
  const V s = (m - T{1}) / (m + T{1}), s2 = s * s;
  V series = splat(T{2} / (2 * Terms - 1));
  for (int k = Terms - 1; k > 0; --k) {
    series = series * s2 + T{2} / static_cast<T>(2 * k - 1);
  }
  return exponent * static_cast<T>(0.6931471805599453) + s * series;
}

/// The natural logarithm of a positive normal number, to within 1e-7 and 1e-13; exactly 0 at 1.
inline Floats log(Floats x) { return series_log<float, std::uint32_t, 23, 4>(x); }
inline Doubles log(Doubles x) { return series_log<double, std::uint64_t, 52, 8>(x); }

}  // namespace
}  // namespace colorhist::detail
