// The file of a saved collection. Half of the damaged files get checksums that match, so that the
// checks behind those are reached too.
#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iterator>

#include "damage.hpp"

using namespace colorhist;
using namespace colorhist::fuzz;

namespace {

const std::filesystem::path& scratch_file() {
  static const auto path = std::filesystem::temp_directory_path() /
                           ("colorhist-fuzz-" + std::to_string(std::random_device()()));
  return path;
}

Bytes sound_file() {
  Collection collection;
  for (std::size_t i = 0; i < kPictures; i += 2) {
    collection.add(sound_descriptors()[i]);
    collection.add("picture " + std::to_string(i), sound_descriptors()[i + 1]);
  }
  collection.save(scratch_file());
  std::ifstream file(scratch_file(), std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

void sum_again(Bytes& bytes) {
  std::vector<std::uint32_t> sums(bytes.size() / (kChecksumBlock + sizeof(std::uint32_t)));
  checksums(bytes.data(), sums.size(), 0, sums.data());
  std::copy_n(reinterpret_cast<const std::uint8_t*>(sums.data()), sums.size() * sizeof sums[0],
              bytes.data() + sums.size() * kChecksumBlock);
}

Bytes damaged_file(const Bytes& sound, Input& input) {
  constexpr std::size_t kHeaderAndKeys = 256;
  Bytes bytes = sound, start(sound.begin(), sound.begin() + kHeaderAndKeys);
  damage(start, input);
  std::copy(start.begin(), start.end(), bytes.begin());
  damage(bytes, input);
  if (input.ConsumeBool()) {
    bytes.resize(input.ConsumeIntegralInRange<std::size_t>(0, 2 * bytes.size()));
  }
  return bytes;
}

std::vector<std::pair<Key, double>> answers(Collection collection) {
  const Descriptor& query = sound_descriptors()[0];
  std::vector<std::pair<Key, double>> all;
  for (const Key& key : collection.keys()) {
    const std::optional<Descriptor> found = collection.find(key);
    all.emplace_back(key, found ? similarity(*found, query) : -1);
  }
  collection.remove(std::int64_t{0});
  collection.add("picture 2", query);
  for (const std::vector<Hit>& hits :
       {collection.search(query, {}, kOneThread),
        collection.search(to_histogram(query.mix), {}, kOneThread),
        collection.search_colors({{{ColorWord::red, 1}}}, {}, kOneThread),
        collection.search_containing({{{Rgb{90, 120, 200}}}}, {}, kOneThread)}) {
    for (const Hit& hit : hits) {
      all.emplace_back(hit.key, hit.score);
    }
  }
  return all;
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer fixes the name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const Bytes sound = sound_file();
  static const auto sound_answers = answers(Collection::open(scratch_file()));
  Input input(data, size);
  const bool forged = input.ConsumeBool();
  Bytes bytes = damaged_file(sound, input);
  if (forged) {
    sum_again(bytes);
  }
  std::ofstream(scratch_file(), std::ios::binary)
      .write(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  try {
    expect(answers(Collection::open(scratch_file())) == sound_answers || forged,
           "damage to be reported, or to change no answer");
  } catch (const DamageError&) {  // NOLINT(bugprone-empty-catch): the one error allowed.
  }
  std::filesystem::remove(scratch_file());
  return 0;
}
