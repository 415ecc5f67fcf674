// Arrays that start on a cache line, so that no vector that a kernel loads straddles two.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace colorhist::detail {

template <class T>
class Aligned {
 public:
  /// Filled with zeros.
  explicit Aligned(std::size_t size = 0) : storage_(size > 0 ? size + kLine / sizeof(T) : 0) {}
  Aligned(Aligned&&) noexcept = default;
  Aligned& operator=(Aligned&&) noexcept = default;

  T* data() { return storage_.data() + lead(); }
  const T* data() const { return storage_.data() + lead(); }

 private:
  static constexpr std::size_t kLine = 64;
  std::size_t lead() const {
    return (0 - reinterpret_cast<std::uintptr_t>(storage_.data())) % kLine / sizeof(T);
  }
  std::vector<T> storage_;
};

}  // namespace colorhist::detail
