#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <random>
#include <system_error>

#include "check.hpp"
#include "colorhist/colorhist.hpp"

namespace {

using namespace colorhist;
namespace fs = std::filesystem;

Descriptor blocks(unsigned seed) {
  constexpr int kSide = 32, kBlock = 4;
  std::mt19937 random(seed);
  std::vector<std::uint8_t> colors(3 * kSide * kSide / kBlock / kBlock), pixels;
  std::generate(colors.begin(), colors.end(), [&] { return static_cast<std::uint8_t>(random()); });
  for (int i = 0; i < 3 * kSide * kSide; ++i) {
    const int x = i / 3 % kSide / kBlock, y = i / 3 / kSide / kBlock;
    pixels.push_back(colors[3 * (y * kSide / kBlock + x) + i % 3]);
  }
  return describe({pixels.data(), kSide, kSide, 3});
}

struct Folder {
  Folder() { fs::create_directory(path); }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder() {
    std::error_code ignored;
    fs::remove_all(path, ignored);
  }
  fs::path path = fs::temp_directory_path() / std::to_string(std::random_device()());
};

std::string read(const fs::path& file) {
  std::ifstream stream(file, std::ios::binary);
  return {std::istreambuf_iterator<char>(stream), {}};
}

void write(const fs::path& file, const std::string& bytes) {
  std::ofstream(file, std::ios::binary) << bytes;
}

std::vector<Key> keys_of(const std::vector<Hit>& hits) {
  std::vector<Key> keys;
  std::transform(hits.begin(), hits.end(), std::back_inserter(keys), std::mem_fn(&Hit::key));
  return keys;
}

template <class Error, class Run>
bool throws(Run run) {
  try {
    run();
  } catch (const Error&) {
    return true;
  }
  return false;
}

const std::vector<Key>& sample_keys() {
  static const std::vector<Key> keys{"", "b", std::string("\xff\0a", 3), std::int64_t{-7},
                                     INT64_MAX};
  return keys;
}

Collection sample() {
  Collection collection;
  for (std::size_t i = sample_keys().size(); i-- > 0;) {
    collection.add(sample_keys()[i], blocks(static_cast<unsigned>(i)));
  }
  return collection;
}

}  // namespace

TEST(a_collection_returns_at_most_k_hits_though_more_tie) {
  Collection collection;
  for (const unsigned seed : {1, 1, 2, 2, 2, 2}) {
    collection.add(blocks(seed));
  }
  const Descriptor query = blocks(1);
  const std::vector<Key> first{std::int64_t{0}, std::int64_t{1}, std::int64_t{2}};
  CHECK(keys_of(collection.search(query, {3})) == first);
  CHECK(collection.search(to_histogram(query.mix), {3}).size() == 3);
  CHECK(collection.search_colors({{{"green", 1}}}, {3}).size() == 3);
  CHECK(collection.search_containing({{{ColorWord::green}}}, {3}).size() == 3);
  CHECK(collection.search_region(query, {3}).back().box.has_value());
  CHECK(keys_of(collection.search_copies(query)) ==
        std::vector<Key>(first.begin(), first.end() - 1));
  CHECK(collection.duplicates().groups.back() == std::vector<Key>(first.begin(), first.end() - 1));
}

TEST(a_saved_collection_opens_whole_and_can_be_changed) {
  const Folder folder;
  sample().save(folder.path / "first");
  Collection opened = Collection::open(folder.path / "first");
  CHECK(opened.keys() == sample_keys());
  for (unsigned i = 0; i < sample_keys().size(); ++i) {
    CHECK(to_bytes(*opened.find(sample_keys()[i])) == to_bytes(blocks(i)));
    CHECK(opened.search(blocks(i), {1}).front().key == sample_keys()[i]);
  }
  CHECK(!opened.find("a") && !opened.remove(std::int64_t{7}));

  CHECK(opened.remove(std::int64_t{-7}) && !opened.remove(std::int64_t{-7}));
  opened.add("b", blocks(8));
  opened.add("b", blocks(9));
  opened.add("c", blocks(10));
  opened.save(folder.path / "second");
  for (const Collection& changed : {opened, Collection::open(folder.path / "second")}) {
    CHECK(changed.size() == 5 && changed.search(blocks(3), {9}).size() == 5);
    CHECK(!changed.find(std::int64_t{-7}));
    CHECK(to_bytes(*changed.find("b")) == to_bytes(blocks(9)));
    CHECK(changed.search(blocks(10), {1}).front().key == Key("c"));
  }
  CHECK(Collection::open(folder.path / "first").keys() == sample_keys());

  Collection().save(folder.path / "second");
  CHECK(Collection::open(folder.path / "second").search(blocks(0)).empty());
}

TEST(saving_replaces_nothing_but_a_collection) {
  const Folder folder;
  write(folder.path / "photo", "mine");
  CHECK_REFUSED("not a saved collection", sample().save(folder.path / "photo"));
  CHECK_REFUSED("not a saved collection", sample().save(folder.path));
  CHECK(read(folder.path / "photo") == "mine");
  CHECK(throws<std::system_error>([&] { sample().save(folder.path / "no" / "such"); }));
  CHECK(throws<std::system_error>([&] { Collection::open(folder.path / "missing"); }));
  CHECK(throws<DamageError>([&] { Collection::open(folder.path / "photo"); }));
  CHECK(std::distance(fs::directory_iterator(folder.path), {}) == 1);
}

TEST(damage_to_a_saved_collection_is_an_error) {
  const Folder folder;
  const fs::path file = folder.path / "file";
  sample().save(file);
  const std::string sound = read(file);
  const auto read_all = [&] { Collection::open(file).save(folder.path / "copy"); };
  for (std::size_t at = 0; at < sound.size(); at += at < 48 ? 1 : 997) {
    std::string bytes = sound;
    bytes[at] ^= 0x40;
    write(file, bytes);
    CHECK(throws<DamageError>(read_all));
    write(file, sound.substr(0, at));
    CHECK(throws<DamageError>(read_all));
  }
}
