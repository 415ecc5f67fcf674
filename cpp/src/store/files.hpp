// What the standard library lacks for files: mapping one, and writing one whole or not at all.
// Failures throw std::system_error.
#pragma once

#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>

namespace colorhist::detail {

/// For messages.
std::string shown(const std::filesystem::path& path);

class MappedFile {
 public:
  explicit MappedFile(const std::filesystem::path& path);

  const char* data() const { return data_.get(); }
  std::size_t size() const { return size_; }

 private:
  std::shared_ptr<const char> data_;
  std::size_t size_ = 0;
};

/// Written beside its path, and moved there by commit(). Whoever has the old file mapped keeps it.
class NewFile {
 public:
  explicit NewFile(std::filesystem::path path);
  NewFile(const NewFile&) = delete;
  NewFile& operator=(const NewFile&) = delete;
  ~NewFile();

  void write(const void* bytes, std::size_t size);
  void commit();

 private:
  std::filesystem::path path_, draft_;
  std::FILE* file_;
};

}  // namespace colorhist::detail
