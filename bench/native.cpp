// Times the C++ API on one thread. native.py builds it, and passes it photos as raw RGB files.
#include <algorithm>
#include <chrono>
#include <colorhist/colorhist.hpp>
#include <cstdio>
#include <exception>
#include <fstream>
#include <iterator>
#include <string>
#include <vector>

namespace {

using namespace colorhist;

// Prints the name, a tab, and the best time in seconds.
template <class Job>
void report(const char* name, Job job) {
  using Clock = std::chrono::steady_clock;
  const auto end = Clock::now() + std::chrono::milliseconds(100);
  std::chrono::duration<double> best{1e9};
  for (auto start = Clock::now(); start < end; start = Clock::now()) {
    job();
    best = std::min<std::chrono::duration<double>>(best, Clock::now() - start);
  }
  std::printf("%s\t%g\n", name, best.count());
}

void time_everything(const ImageView& image) {
  const Execution serial{1};
  const auto pixels = static_cast<std::size_t>(image.width * image.height);
  HistogramOptions regular;
  regular.binning = FixedBinning::regular(Space::rgb, {8, 8, 8});
  HistogramOptions weighted = regular;
  weighted.weighting = Weighting::laplacian;
  const Histogram bins = histogram(image);
  const Histogram few = palette(image, {8, false, {}});
  std::vector<float> lab(3 * pixels);
  std::vector<std::int32_t> labels(pixels);

  report("histogram", [&] { histogram(image, {}, serial); });
  report("regular", [&] { histogram(image, regular, serial); });
  report("laplacian", [&] { histogram(image, weighted, serial); });
  report("to_lab", [&] { to_lab(image, lab.data(), serial); });
  report("quantize", [&] { quantize(image, bins, labels.data(), serial); });
  report("palette", [&] { palette(image, {8, false, {}}, serial); });
  report("describe", [&] { describe(image, {}, serial); });
  report("subject_colors", [&] { subject_colors(image, {}, serial); });
  report("similarity", [&] { similarity(bins, few); });
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 4) {
    std::puts("usage: native FILE WIDTH HEIGHT");
    return 2;
  }
  std::ifstream file(argv[1], std::ios::binary);
  const std::vector<char> bytes(std::istreambuf_iterator<char>(file), {});
  const std::ptrdiff_t width = std::stoi(argv[2]), height = std::stoi(argv[3]);
  if (static_cast<std::ptrdiff_t>(bytes.size()) != 3 * width * height) {
    std::puts("the file does not hold WIDTH × HEIGHT RGB pixels");
    return 1;
  }
  time_everything({bytes.data(), width, height});
  return 0;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
