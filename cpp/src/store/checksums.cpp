#include "colorhist/checksums.hpp"

#include <cstring>
#include <utility>

namespace colorhist {
namespace {

// One to one in each argument, so a change to a single word always reaches the end of its chain.
std::uint64_t absorb(std::uint64_t state, std::uint64_t word) {
  const std::uint64_t product = (state ^ word) * 0x9e3779b97f4a7c15U;
  return product ^ product >> 32;
}

// Eight independent chains keep the multiplier as busy as memory can.
std::uint32_t checksum(const std::uint8_t* block, std::uint64_t salt) {
  std::uint64_t chains[8];
  for (std::uint64_t& chain : chains) {
    chain = absorb(salt, 1);
  }
  for (const std::uint8_t* end = block + kChecksumBlock; block != end;) {
    for (std::uint64_t& chain : chains) {
      std::uint64_t word = 0;
      std::memcpy(&word, block, sizeof word);
      chain = absorb(chain, word);
      block += sizeof word;
    }
  }
  std::uint64_t sum = salt;
  for (const std::uint64_t chain : chains) {
    sum = absorb(sum, chain);
  }
  return static_cast<std::uint32_t>(sum);
}

}  // namespace

void checksums(const void* blocks, std::size_t count, std::uint64_t salt, std::uint32_t* sums) {
  for (std::size_t i = 0; i < count; ++i) {
    sums[i] = checksum(static_cast<const std::uint8_t*>(blocks) + i * kChecksumBlock, salt + i);
  }
}

CheckedBlocks::CheckedBlocks(const void* blocks, std::size_t count, std::uint64_t salt,
                             const std::uint32_t* sums, std::string message)
    : blocks_(static_cast<const std::uint8_t*>(blocks)),
      salt_(salt),
      sums_(sums),
      message_(std::move(message)),
      sound_(count) {}

void CheckedBlocks::compare(std::size_t block) const {
  if (checksum(blocks_ + block * kChecksumBlock, salt_ + block) != sums_[block]) {
    fail();
  }
  sound_[block].store(true, std::memory_order_relaxed);
}

void CheckedBlocks::fail() const { throw DamageError(message_); }

}  // namespace colorhist
