#include "check.hpp"
#include "colorhist/colorhist.hpp"

namespace {

using namespace colorhist;

template <class Run>
bool finds_damage(Run run) {
  try {
    run();
  } catch (const DamageError&) {
    return true;
  }
  return false;
}

TEST(any_flipped_bit_fails_its_block_alone) {
  std::vector<std::uint8_t> bytes(3 * kChecksumBlock);
  std::uint32_t sums[3];
  checksums(bytes.data(), 3, 7, sums);
  for (std::size_t bit = 8 * kChecksumBlock; bit < 16 * kChecksumBlock; ++bit) {
    bytes[bit / 8] ^= 1U << bit % 8;
    const CheckedBlocks blocks(bytes.data(), 3, 7, sums, "damaged");
    blocks.check(bytes.data(), kChecksumBlock);
    blocks.check_range(2 * kChecksumBlock, kChecksumBlock);
    CHECK(finds_damage([&] { blocks.check_range(kChecksumBlock - 1, 2); }));
    bytes[bit / 8] = 0;
  }
}

TEST(blocks_pass_only_in_their_own_place) {
  const std::vector<std::uint8_t> bytes(2 * kChecksumBlock);
  std::uint32_t sums[2];
  checksums(bytes.data(), 2, 7, sums);
  CHECK(sums[0] != sums[1]);
  const CheckedBlocks own(bytes.data(), 2, 7, sums, ""), other(bytes.data(), 2, 70, sums, "");
  CHECK(finds_damage([&] { other.check_range(0, 1); }));
  CHECK(finds_damage([&] { own.check_range(1, bytes.size()); }));
  CHECK(finds_damage([&] { own.check(sums, 1); }));
}

}  // namespace
