// Descriptor bytes of every version, through from_bytes() and all that takes a lone descriptor.
#include <algorithm>
#include <cmath>

#include "damage.hpp"

using namespace colorhist;
using namespace colorhist::fuzz;

namespace {

Descriptor upgraded_descriptor(Input& input) {
  constexpr std::size_t kVersion1Bytes = 1656;
  Bytes bytes(kVersion1Bytes);
  damage(bytes, input);
  const Descriptor descriptor = from_bytes(1, bytes.data(), bytes.size());
  choose_level(input);
  expect(to_bytes(from_bytes(1, bytes.data(), bytes.size())) == to_bytes(descriptor),
         "the same upgrade at every level");
  return descriptor;
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer fixes the name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  Input input(data, size);
  choose_level(input);
  const std::vector<Descriptor> all = {
      input.ConsumeBool() ? upgraded_descriptor(input) : damaged_descriptor(input),
      damaged_descriptor(input), sound_descriptors()[0]};

  const Bytes bytes = to_bytes(all[0]);
  expect(to_bytes(from_bytes(kDescriptorVersion, bytes.data(), bytes.size())) == bytes,
         "the same bytes back");
  expect(std::isfinite(to_histogram(all[0].mix).total()), "finite weights");
  const double score = similarity(refine(all[0], {all[1]}, {all[2]}, kOneThread), all[0]);
  expect(score >= 0 && score <= 1, "a similarity from 0 to 1");

  double distances[3 * 3];
  pairwise_distances(all, all, distances, kOneThread);
  expect(std::all_of(std::begin(distances), std::end(distances),
                     [](double distance) { return distance >= 0 && distance <= 1; }),
         "distances from 0 to 1");

  constexpr int kDimensions = 16;
  float vectors[3 * kDimensions];
  embed(all, kDimensions, vectors, kOneThread);
  expect(std::all_of(std::begin(vectors), std::end(vectors),
                     [](float value) { return std::isfinite(value); }),
         "finite vectors");
  expect(kmeans(all, 2, {}, kOneThread).centroids.size() == 2, "two clusters");
  return 0;
}
