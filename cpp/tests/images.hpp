// Seeded images and histograms for the tests. Their memory is exactly as large as it has to be, so
// that a sanitizer sees any read past the end.
#pragma once

#include <cstdint>
#include <random>
#include <vector>

#include "colorhist/colorhist.hpp"

namespace images {

template <class T = std::uint8_t>
struct Image {
  Image(int columns, int rows, int depth = 3)
      : width(columns),
        height(rows),
        channels(depth),
        samples(std::size_t{1} * columns * rows * depth) {}

  colorhist::ImageView view() const {
    using colorhist::Sample;
    constexpr Sample kType = sizeof(T) == 1   ? Sample::uint8
                             : sizeof(T) == 2 ? Sample::uint16
                             : sizeof(T) == 4 ? Sample::float32
                                              : Sample::float64;
    return {samples.data(), width, height, channels, 0, colorhist::ChannelOrder::rgb, kType};
  }

  colorhist::Rgb at(std::size_t pixel) const {
    const T* first = &samples[pixel * channels];
    return {first[0], first[channels > 1 ? 1 : 0], first[channels > 1 ? 2 : 0]};
  }

  void fill(int left, int top, int right, int bottom, colorhist::Rgb color) {
    for (int y = top; y < bottom; ++y) {
      for (int x = left; x < right; ++x) {
        T* first = &samples[(std::size_t{1} * y * width + x) * channels];
        first[0] = color.r, first[1] = color.g, first[2] = color.b;
      }
    }
  }

  std::size_t pixels() const { return samples.size() / channels; }

  int width, height, channels;
  std::vector<T> samples;
};

inline Image<> noise(int width, int height, int channels = 3, unsigned seed = 1) {
  Image<> image(width, height, channels);
  std::mt19937 random(seed);
  for (std::uint8_t& sample : image.samples) {
    sample = static_cast<std::uint8_t>(random());
  }
  return image;
}

inline colorhist::Histogram histogram(int bins, unsigned seed) {
  const Image<> colors = noise(bins, 1, 4, seed);
  std::vector<colorhist::Lab> lab;
  std::vector<double> weights;
  for (std::size_t i = 0; i < colors.pixels(); ++i) {
    lab.push_back(colorhist::to_lab(colors.at(i)));
    weights.push_back(1 + colors.samples[4 * i + 3]);
  }
  return {lab, weights};
}

inline bool same(const colorhist::Histogram& a, const colorhist::Histogram& b) {
  return a.same_bins(b) && a.weights() == b.weights();
}

}  // namespace images
