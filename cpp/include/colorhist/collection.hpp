// Descriptors under keys, with every search, in memory or in one mapped file.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "colorhist/by_colors.hpp"
#include "colorhist/containing.hpp"
#include "colorhist/copies.hpp"
#include "colorhist/regions.hpp"
#include "colorhist/segment.hpp"

namespace colorhist {

namespace detail {
class CollectionFile;
}  // namespace detail

/// Any bytes, or a number. Index.export gives a Python string as its UTF-8.
using Key = std::variant<std::string, std::int64_t>;

struct Hit {
  Key key;
  double score;                 ///< From 0 to 1; higher is better.
  std::optional<Box> box = {};  ///< From search_region().
};

/// As Duplicates, by key.
struct KeyedDuplicates {
  struct Pair {
    Key a, b;
    double score;
    bool recolored;
  };
  std::vector<Pair> pairs;
  std::vector<std::vector<Key>> groups;
};

/// Any number of threads may call the const members at once, while none calls another.
/// Each search is the free function of its name, and returns at most `options.k` hits, best first.
class Collection {
 public:
  /// Maps a file from save() or Index.export, and reads only what searches need. It can be changed
  /// like any other; the file stays as it is. Throws std::system_error if the file cannot be read,
  /// and DamageError, here or when the damage is reached, if it is not as it was written.
  static Collection open(const std::filesystem::path& file);

  /// As save_collection().
  void save(const std::filesystem::path& file) const;

  /// Replaces any descriptor that has this key.
  void add(const Key& key, const Descriptor& descriptor);
  /// Under the lowest number that is at least size() and not in use: 0, 1, 2 and so on.
  void add(const Descriptor& descriptor);
  /// Returns whether the key was there. Its memory is freed by saving and opening again.
  bool remove(const Key& key);

  std::size_t size() const { return size_; }
  std::optional<Descriptor> find(const Key& key) const;
  std::vector<Key> keys() const;

  std::vector<Hit> search(const Look& query, const SearchOptions& options = {},
                          const Execution& execution = {}) const;
  std::vector<Hit> search(const Histogram& query, const SearchOptions& options = {},
                          const Execution& execution = {}) const;
  std::vector<Hit> search_colors(const ColorQuery& query, const SearchOptions& options = {},
                                 const Execution& execution = {}) const;
  std::vector<Hit> search_containing(const ContainingQuery& query,
                                     const SearchOptions& options = {},
                                     const Execution& execution = {}) const;
  std::vector<Hit> search_region(const Descriptor& query, const SearchOptions& options = {},
                                 const Execution& execution = {}) const;
  std::vector<Hit> search_copies(const Descriptor& query,
                                 const SearchOptions& options = {100, kCopyScore},
                                 const Execution& execution = {}) const;
  KeyedDuplicates duplicates(const DuplicateOptions& options = {},
                             const Execution& execution = {}) const;

  /// What to pass to a free function, to narrow the rows or expand a search. Valid until the next
  /// change. The first segment has the rows that were added, in that order.
  std::vector<Segment> segments() const;
  /// The first `k` of the matches that such a function returned.
  std::vector<Hit> hits(const std::vector<Match>& matches, std::size_t k) const;

 private:
  template <class Part>
  using Array = std::vector<Part>;

  std::optional<Location> locate(const Key& key) const;
  Key key_at(Location location) const;

  Columns<Array> added_;
  std::vector<Key> added_keys_;
  std::map<Key, std::size_t> added_rows_;  // Of those that are still there.
  std::shared_ptr<const detail::CollectionFile> file_;
  std::vector<std::uint8_t> live_[2];  // For each segment; empty while all its rows are.
  std::size_t size_ = 0;
};

/// Writes the allowed rows, which have `keys` in turn, for Collection::open(). The file appears
/// whole or not at all. Throws std::invalid_argument if keys repeat or if it would replace a file
/// that is no collection, and std::system_error if it cannot be written.
void save_collection(const std::filesystem::path& file, const std::vector<Segment>& segments,
                     const std::vector<Key>& keys, const Execution& execution = {});

}  // namespace colorhist
