#include "store/files.hpp"

#include <cerrno>
#include <random>
#include <system_error>
#include <utility>

#ifdef _WIN32
#include <io.h>
#include <windows.h>
#else
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#endif

namespace colorhist::detail {
namespace {

namespace fs = std::filesystem;

#ifdef _WIN32

std::shared_ptr<const char> map_file(const fs::path& path, std::size_t& size) {
  const auto check = [&](bool succeeded) {
    if (!succeeded) {
      throw std::system_error(static_cast<int>(GetLastError()), std::system_category(),
                              "cannot read " + shown(path));
    }
  };
  using Handle = std::unique_ptr<void, decltype(&CloseHandle)>;
  void* opened = CreateFileW(path.c_str(), GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_DELETE,
                             nullptr, OPEN_EXISTING, 0, nullptr);
  check(opened != INVALID_HANDLE_VALUE);
  const Handle file(opened, &CloseHandle);
  LARGE_INTEGER bytes;
  check(GetFileSizeEx(opened, &bytes) != 0);
  size = static_cast<std::size_t>(bytes.QuadPart);
  if (size == 0) {
    return nullptr;
  }
  const Handle mapping(CreateFileMappingW(opened, nullptr, PAGE_READONLY, 0, 0, nullptr),
                       &CloseHandle);
  check(mapping != nullptr);
  const void* view = MapViewOfFile(mapping.get(), FILE_MAP_READ, 0, 0, 0);
  check(view != nullptr);
  return {static_cast<const char*>(view), [](const char* at) { UnmapViewOfFile(at); }};
}

std::FILE* create(const fs::path& path) { return _wfopen(path.c_str(), L"wb"); }
int sync_to_disk(std::FILE* file) { return _commit(_fileno(file)); }

#else

std::shared_ptr<const char> map_file(const fs::path& path, std::size_t& size) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"),
                                                             &std::fclose);
  struct stat status{};
  if (file && fstat(fileno(file.get()), &status) == 0) {
    size = static_cast<std::size_t>(status.st_size);
    if (size == 0) {
      return nullptr;
    }
    void* view = mmap(nullptr, size, PROT_READ, MAP_SHARED, fileno(file.get()), 0);
    if (view != MAP_FAILED) {
      return {static_cast<const char*>(view), [view, size](const char*) { munmap(view, size); }};
    }
  }
  const int cause = errno;
  throw std::system_error(cause, std::generic_category(), "cannot read " + shown(path));
}

std::FILE* create(const fs::path& path) { return std::fopen(path.c_str(), "wbx"); }

int sync_to_disk(std::FILE* file) {
#ifdef F_FULLFSYNC
  // On macOS, fsync() stops at the drive's cache. Not every file system can go further.
  if (fcntl(fileno(file), F_FULLFSYNC) == 0) {
    return 0;
  }
#endif
  return fsync(fileno(file));
}

#endif

void check_written(bool succeeded, const fs::path& path) {
  if (!succeeded) {
    const int cause = errno;
    throw std::system_error(cause, std::generic_category(), "cannot write " + shown(path));
  }
}

}  // namespace

std::string shown(const fs::path& path) { return "'" + path.u8string() + "'"; }

MappedFile::MappedFile(const fs::path& path) { data_ = map_file(path, size_); }

NewFile::NewFile(fs::path path)
    : path_(std::move(path)),
      draft_(path_.parent_path() / (".colorhist-" + std::to_string(std::random_device()()))),
      file_(create(draft_)) {
  check_written(file_ != nullptr, path_);
}

NewFile::~NewFile() {
  if (file_ != nullptr) {
    std::fclose(file_);
  }
  std::error_code ignored;
  fs::remove(draft_, ignored);
}

void NewFile::write(const void* bytes, std::size_t size) {
  check_written(std::fwrite(bytes, 1, size, file_) == size, path_);
}

void NewFile::commit() {
  check_written(std::fflush(file_) == 0 && sync_to_disk(file_) == 0, path_);
  check_written(std::fclose(std::exchange(file_, nullptr)) == 0, path_);
  fs::rename(draft_, path_);
}

}  // namespace colorhist::detail
