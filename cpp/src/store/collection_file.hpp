// The one file that holds a Collection. docs/cpp.md has its layout.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "colorhist/checksums.hpp"
#include "colorhist/collection.hpp"
#include "store/files.hpp"

namespace colorhist::detail {

class CollectionFile {
 public:
  explicit CollectionFile(const std::filesystem::path& path);

  const Segment& segment() const { return segment_; }
  Key key(std::size_t row) const;
  std::optional<std::size_t> row_of(const Key& key) const;

 private:
  std::string_view stored_key(std::size_t row) const;

  MappedFile file_;
  std::string damaged_;  // The message.
  std::optional<CheckedBlocks> blocks_;
  Segment segment_;
  const std::uint64_t* offsets_ = nullptr;
  std::string_view keys_;
};

}  // namespace colorhist::detail
