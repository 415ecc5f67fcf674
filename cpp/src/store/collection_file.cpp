#include "store/collection_file.hpp"

#include <algorithm>
#include <cstring>
#include <fstream>
#include <vector>

#include "base/parallel.hpp"
#include "base/require.hpp"
#include "search/top_k.hpp"

namespace colorhist {
namespace detail {
namespace {

constexpr std::string_view kMagic = "colorhist file\r\n";
constexpr std::uint32_t kFileVersion = 1;
constexpr std::size_t kAlignment = 64;

struct Header {
  char magic[kMagic.size()];
  std::uint32_t file_version, descriptor_version;
  std::uint64_t rows, key_bytes;
};

// A stored key starts with its kind, and sorts bytewise as a Key does.
constexpr char kText = 0, kNumber = 1;
constexpr std::uint64_t kSignBit = std::uint64_t{1} << 63;

std::string stored_form(const Key& key) {
  if (const auto* text = std::get_if<std::string>(&key)) {
    return kText + *text;
  }
  std::string bytes(1, kNumber);
  for (int shift = 56; shift >= 0; shift -= 8) {
    bytes += static_cast<char>((static_cast<std::uint64_t>(std::get<1>(key)) ^ kSignBit) >> shift);
  }
  return bytes;
}

std::uint64_t padded(std::uint64_t size, std::uint64_t unit) {
  return (size + unit - 1) / unit * unit;
}

/// Sums each block as it passes.
class SummingWriter {
 public:
  explicit SummingWriter(const std::filesystem::path& path) : file_(path) {}

  void write(const void* bytes, std::size_t size) {
    constexpr std::size_t kBuffered = 1 << 20;
    buffer_.append(static_cast<const char*>(bytes), size);
    if (buffer_.size() >= kBuffered) {
      flush();
    }
  }

  /// The buffer starts on a block, so it tells the position within one.
  void align(std::size_t unit) { buffer_.resize(padded(buffer_.size(), unit)); }

  void finish() {
    align(kChecksumBlock);
    flush();
    file_.write(sums_.data(), sums_.size() * sizeof(std::uint32_t));
    file_.commit();
  }

 private:
  void flush() {
    const std::size_t done = sums_.size(), blocks = buffer_.size() / kChecksumBlock;
    sums_.resize(done + blocks);
    checksums(buffer_.data(), blocks, done, sums_.data() + done);
    file_.write(buffer_.data(), blocks * kChecksumBlock);
    buffer_.erase(0, blocks * kChecksumBlock);
  }

  NewFile file_;
  std::string buffer_;
  std::vector<std::uint32_t> sums_;
};

bool may_replace(const std::filesystem::path& path) {
  if (!std::filesystem::is_regular_file(path)) {
    return !std::filesystem::exists(path);
  }
  std::string start(kMagic.size(), 0);
  std::ifstream(path, std::ios::binary).read(start.data(), kMagic.size());
  return start == kMagic || std::filesystem::is_empty(path);
}

}  // namespace

CollectionFile::CollectionFile(const std::filesystem::path& path)
    : file_(path), damaged_(shown(path) + " is damaged") {
  Header header{};
  if (file_.size() < sizeof header ||
      std::memcmp(file_.data(), kMagic.data(), kMagic.size()) != 0) {
    throw DamageError(shown(path) + " is not a saved collection");
  }
  std::memcpy(&header, file_.data(), sizeof header);
  if (header.file_version != kFileVersion || header.descriptor_version != kDescriptorVersion) {
    throw DamageError(shown(path) + " is from a newer colorhist, or damaged");
  }

  std::size_t end = sizeof header;
  const auto section = [&](std::uint64_t count, std::size_t width) {
    const std::size_t start = padded(end, kAlignment);
    if (start > file_.size() || count > (file_.size() - start) / width) {
      throw DamageError(damaged_);
    }
    end = start + count * width;
    return static_cast<const void*>(file_.data() + start);
  };
  offsets_ = static_cast<const std::uint64_t*>(section(header.rows + 1, sizeof *offsets_));
  keys_ = {static_cast<const char*>(section(header.key_bytes, 1)), header.key_bytes};
  each_column(
      [&](const char*, auto& column) {
        using Pointer = std::remove_reference_t<decltype(column)>;
        column = static_cast<Pointer>(section(header.rows, sizeof *column));
      },
      segment_);
  end = padded(end, kChecksumBlock);
  const std::size_t count = end / kChecksumBlock;
  const auto* sums = static_cast<const std::uint32_t*>(section(count, sizeof(std::uint32_t)));
  if (end != file_.size()) {
    throw DamageError(damaged_);
  }
  segment_.size = header.rows;
  segment_.blocks = &blocks_.emplace(file_.data(), count, 0, sums, damaged_);
  blocks_->check(file_.data(), sizeof header);
}

std::string_view CollectionFile::stored_key(std::size_t row) const {
  const std::uint64_t* ends = checked(segment_, offsets_ + row, 2);
  if (ends[0] >= ends[1] || ends[1] > keys_.size()) {
    throw DamageError(damaged_);
  }
  return {checked(segment_, &keys_[ends[0]], ends[1] - ends[0]), ends[1] - ends[0]};
}

Key CollectionFile::key(std::size_t row) const {
  const std::string_view bytes = stored_key(row);
  if (bytes[0] == kText) {
    return std::string(bytes.substr(1));
  }
  std::uint64_t number = 0;
  for (const char byte : bytes.substr(1)) {
    number = number << 8 | static_cast<std::uint8_t>(byte);
  }
  return static_cast<std::int64_t>(number ^ kSignBit);
}

std::optional<std::size_t> CollectionFile::row_of(const Key& key) const {
  const std::string wanted = stored_form(key);
  const std::uint64_t* end = offsets_ + segment_.size;
  const std::uint64_t* found = std::partition_point(
      offsets_, end, [&](const std::uint64_t& at) { return stored_key(&at - offsets_) < wanted; });
  if (found == end || stored_key(found - offsets_) != wanted) {
    return std::nullopt;
  }
  return found - offsets_;
}

}  // namespace detail

void save_collection(const std::filesystem::path& file, const std::vector<Segment>& segments,
                     const std::vector<Key>& keys, const Execution& execution) {
  using namespace detail;
  struct Row {
    std::string key;
    Location location;
  };
  require(keys.size() == count_rows(segments), "keys must have one for each allowed row");
  std::vector<Row> rows;
  each_allowed(segments, [&](std::size_t segment, std::size_t row) {
    rows.push_back({stored_form(keys[rows.size()]), {segment, row}});
  });
  std::sort(rows.begin(), rows.end(), [](const Row& x, const Row& y) { return x.key < y.key; });
  const auto same = [](const Row& x, const Row& y) { return x.key == y.key; };
  require(std::adjacent_find(rows.begin(), rows.end(), same) == rows.end(), "keys must not repeat");
  require(may_replace(file), "file exists and is not a saved collection; choose another path");

  std::vector<std::uint64_t> offsets{0};
  for (const Row& row : rows) {
    offsets.push_back(offsets.back() + row.key.size());
  }
  Header header{{}, kFileVersion, kDescriptorVersion, rows.size(), offsets.back()};
  kMagic.copy(header.magic, kMagic.size());

  SummingWriter writer(file);
  writer.write(&header, sizeof header);
  writer.align(kAlignment);
  writer.write(offsets.data(), offsets.size() * sizeof offsets[0]);
  writer.align(kAlignment);
  for (const Row& row : rows) {
    writer.write(row.key.data(), row.key.size());
  }
  // For each column and segment, where the rows start.
  std::vector<std::size_t> widths;
  std::vector<std::vector<const char*>> starts(segments.size());
  for (std::size_t i = 0; i < segments.size(); ++i) {
    widths.clear();
    each_column(
        [&](const char*, const auto* column) {
          starts[i].push_back(reinterpret_cast<const char*>(column));
          widths.push_back(sizeof *column);
        },
        segments[i]);
  }
  for (std::size_t column = 0; column < widths.size(); ++column) {
    writer.align(kAlignment);
    checkpoint(execution);
    for (const auto& [key, at] : rows) {
      const char* part = starts[at.segment][column] + at.row * widths[column];
      writer.write(checked(segments[at.segment], part, widths[column]), widths[column]);
    }
  }
  writer.finish();
}

}  // namespace colorhist
