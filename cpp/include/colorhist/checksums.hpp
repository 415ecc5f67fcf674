// Checksums for descriptors in a mapped file. Reading all of a large file to check it would take
// far longer than a search, so each small block has a sum of its own, compared when it is first
// needed.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

namespace colorhist {

constexpr std::size_t kChecksumBlock = 1024;

/// Writes a sum for each of `count` whole blocks. Block i is salted with `salt + i`, so that one in
/// the wrong place or from another file does not pass.
void checksums(const void* blocks, std::size_t count, std::uint64_t salt, std::uint32_t* sums);

class DamageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A view of blocks and their sums, which the caller owns. Any number of threads may use it.
class CheckedBlocks {
 public:
  /// `message` is for the DamageError.
  CheckedBlocks(const void* blocks, std::size_t count, std::uint64_t salt,
                const std::uint32_t* sums, std::string message);

  /// Throws DamageError unless `size` bytes from `at` on lie in blocks that match their sums.
  void check(const void* at, std::size_t size) const {
    check_range(reinterpret_cast<std::uintptr_t>(at) - reinterpret_cast<std::uintptr_t>(blocks_),
                size);
  }

  /// The same, with `start` counted from the first block.
  void check_range(std::size_t start, std::size_t size) const {
    const std::size_t total = sound_.size() * kChecksumBlock;
    if (start > total || size > total - start) {
      fail();
    }
    for (std::size_t i = start / kChecksumBlock; i * kChecksumBlock < start + size; ++i) {
      if (!sound_[i].load(std::memory_order_relaxed)) {
        compare(i);
      }
    }
  }

 private:
  void compare(std::size_t block) const;
  [[noreturn]] void fail() const;

  const std::uint8_t* blocks_;
  std::uint64_t salt_;
  const std::uint32_t* sums_;
  std::string message_;
  mutable std::vector<std::atomic<bool>> sound_;
};

}  // namespace colorhist
