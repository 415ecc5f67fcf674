// Indexes the JPEGs under a folder into a file, then opens that file and searches it.
//
//     photos FOLDER FILE
#include <exception>
#include <filesystem>
#include <iostream>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#define STB_IMAGE_IMPLEMENTATION
#define STBI_ONLY_JPEG
#include <stb_image.h>

#include <colorhist/colorhist.hpp>

namespace ch = colorhist;
namespace fs = std::filesystem;

namespace {

// stb_image applies no profile and no orientation, which suits plain sRGB files only.
ch::Descriptor describe_file(const fs::path& path) {
  int width = 0, height = 0;
  const std::unique_ptr<stbi_uc, void (*)(void*)> pixels(
      stbi_load(path.string().c_str(), &width, &height, nullptr, 3), &stbi_image_free);
  if (!pixels) {
    throw std::runtime_error(path.string() + ": " + stbi_failure_reason());
  }
  return ch::describe({pixels.get(), width, height, 3});
}

void build(const fs::path& folder, const fs::path& file) {
  ch::Collection collection;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.path().extension() == ".jpg") {
      const std::string key = entry.path().lexically_relative(folder).generic_string();
      collection.add(key, describe_file(entry.path()));
    }
  }
  collection.save(file);
}

void print(const char* question, const std::vector<ch::Hit>& hits) {
  std::cout << question << ':';
  for (const ch::Hit& hit : hits) {
    std::cout << ' ' << std::get<std::string>(hit.key);
  }
  std::cout << '\n';
}

void ask(const fs::path& file) {
  const ch::Collection collection = ch::Collection::open(file);
  const ch::SearchOptions one{1}, two{2};
  print("Yellow and green", collection.search_colors({{{"yellow", 1}, {"green", 1}}}, one));
  if (const auto garden = collection.find("gallery/morisot_garden.jpg")) {
    print("Like the garden", collection.search(*garden, two));
  }
  if (const auto parrot = collection.find("gallery/parrot.jpg")) {
    print("With the parrot in it", collection.search_region(*parrot, two));
  }
  if (const auto coffee = collection.find("photos/coffee.jpg")) {
    print("Copies of the coffee", collection.search_copies(*coffee, two));
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "usage: photos FOLDER FILE\n";
    return 2;
  }
  try {
    build(argv[1], argv[2]);
    ask(argv[2]);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
