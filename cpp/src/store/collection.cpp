#include "colorhist/collection.hpp"

#include <algorithm>

#include "colorhist/search.hpp"
#include "search/top_k.hpp"
#include "store/collection_file.hpp"

namespace colorhist {
namespace {

constexpr std::size_t kAdded = 0, kOpened = 1;  // The segments.

}  // namespace

Collection Collection::open(const std::filesystem::path& file) {
  Collection collection;
  collection.file_ = std::make_shared<const detail::CollectionFile>(file);
  collection.size_ = collection.file_->segment().size;
  return collection;
}

void Collection::save(const std::filesystem::path& file) const {
  save_collection(file, segments(), keys());
}

void Collection::add(const Key& key, const Descriptor& descriptor) {
  remove(key);
  added_rows_[key] = added_keys_.size();
  added_keys_.push_back(key);
  each_column([](const char*, auto& column, const auto& part) { column.push_back(part); }, added_,
              descriptor);
  if (!live_[kAdded].empty()) {
    live_[kAdded].push_back(1);
  }
  ++size_;
}

void Collection::add(const Descriptor& descriptor) {
  auto number = static_cast<std::int64_t>(size_);
  while (locate(number)) {
    ++number;
  }
  add(number, descriptor);
}

bool Collection::remove(const Key& key) {
  const std::optional<Location> location = locate(key);
  if (location) {
    std::vector<std::uint8_t>& live = live_[location->segment];
    live.resize(segments()[location->segment].size, 1);
    live[location->row] = 0;
    added_rows_.erase(key);
    --size_;
  }
  return location.has_value();
}

std::optional<Location> Collection::locate(const Key& key) const {
  if (const auto added = added_rows_.find(key); added != added_rows_.end()) {
    return Location{kAdded, added->second};
  }
  const std::optional<std::size_t> row = file_ ? file_->row_of(key) : std::nullopt;
  if (row && (live_[kOpened].empty() || live_[kOpened][*row] != 0)) {
    return Location{kOpened, *row};
  }
  return std::nullopt;
}

Key Collection::key_at(Location location) const {
  return location.segment == kAdded ? added_keys_[location.row] : file_->key(location.row);
}

std::optional<Descriptor> Collection::find(const Key& key) const {
  const std::optional<Location> location = locate(key);
  if (!location) {
    return std::nullopt;
  }
  const Segment segment = segments()[location->segment];
  Descriptor descriptor;
  each_column([&](const char*, auto& part,
                  const auto* column) { part = *detail::checked(segment, column + location->row); },
              descriptor, segment);
  return descriptor;
}

std::vector<Key> Collection::keys() const {
  std::vector<Key> found;
  detail::each_allowed(segments(), [&](std::size_t segment, std::size_t row) {
    found.push_back(key_at({segment, row}));
  });
  return found;
}

std::vector<Segment> Collection::segments() const {
  std::vector<Segment> all(1);
  all[kAdded].size = added_keys_.size();
  each_column([](const char*, auto& view, const auto& column) { view = column.data(); },
              all[kAdded], added_);
  if (file_) {
    all.push_back(file_->segment());
  }
  for (std::size_t i = 0; i < all.size(); ++i) {
    all[i].allowed = live_[i].empty() ? nullptr : live_[i].data();
  }
  return all;
}

std::vector<Hit> Collection::hits(const std::vector<Match>& matches, std::size_t k) const {
  std::vector<Hit> found;
  for (std::size_t i = 0; i < std::min(k, matches.size()); ++i) {
    found.push_back({key_at({matches[i].segment, matches[i].row}), matches[i].score});
  }
  return found;
}

std::vector<Hit> Collection::search(const Look& query, const SearchOptions& options,
                                    const Execution& execution) const {
  return hits(colorhist::search(segments(), query, options, execution), options.k);
}

std::vector<Hit> Collection::search(const Histogram& query, const SearchOptions& options,
                                    const Execution& execution) const {
  return hits(colorhist::search(segments(), query, options, execution), options.k);
}

std::vector<Hit> Collection::search_colors(const ColorQuery& query, const SearchOptions& options,
                                           const Execution& execution) const {
  return hits(colorhist::search_colors(segments(), query, options, execution), options.k);
}

std::vector<Hit> Collection::search_containing(const ContainingQuery& query,
                                               const SearchOptions& options,
                                               const Execution& execution) const {
  return hits(colorhist::search_containing(segments(), query, options, execution), options.k);
}

std::vector<Hit> Collection::search_region(const Descriptor& query, const SearchOptions& options,
                                           const Execution& execution) const {
  const std::vector<RegionMatch> matches =
      colorhist::search_region(segments(), query, options, execution);
  std::vector<Hit> found = hits({matches.begin(), matches.end()}, options.k);
  for (std::size_t i = 0; i < found.size(); ++i) {
    found[i].box = matches[i].box;
  }
  return found;
}

std::vector<Hit> Collection::search_copies(const Descriptor& query, const SearchOptions& options,
                                           const Execution& execution) const {
  return hits(colorhist::search_copies(segments(), query, options, execution), options.k);
}

KeyedDuplicates Collection::duplicates(const DuplicateOptions& options,
                                       const Execution& execution) const {
  const Duplicates found = colorhist::duplicates(segments(), options, execution);
  KeyedDuplicates keyed;
  for (const CopyPair& pair : found.pairs) {
    keyed.pairs.push_back({key_at(pair.a), key_at(pair.b), pair.score, pair.recolored});
  }
  for (const std::vector<Location>& members : found.groups) {
    std::vector<Key>& group = keyed.groups.emplace_back();
    for (const Location& member : members) {
      group.push_back(key_at(member));
    }
  }
  return keyed;
}

}  // namespace colorhist
