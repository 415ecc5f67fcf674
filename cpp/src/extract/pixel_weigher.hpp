// Walks down a column of spans, and gives each pixel's label and weight. It keeps only the rows
// that a neighborhood needs, so memory does not grow with the image.
#pragma once

#include <optional>
#include <vector>

#include "colorhist/extract.hpp"
#include "extract/labeler.hpp"
#include "extract/sliding_counts.hpp"
#include "image/pixel_reader.hpp"
#include "kernels/weights.hpp"

namespace colorhist::detail {

/// One for each thread.
class PixelWeigher {
 public:
  /// The image's own pixel weights, if it has any, take the place of `weighting`.
  PixelWeigher(const PixelReader& reader, const Bins& bins, Weighting weighting, int neighborhood);

  struct Span {
    const Label* labels;
    const Coverage* coverage;  ///< Null if all of it is full.
    /// With a weighting, one of these is set. Either includes the coverage.
    const float* weights;
    const double* precise_weights;
  };

  /// Moves to the `count` pixels (at most kSpan) from x in row y.
  void start(std::ptrdiff_t y, std::ptrdiff_t x, std::size_t count);

  /// The current span, valid until the next call. Then moves down a row.
  Span next();

 private:
  // A span with `margin_` more pixels on both sides.
  struct Row {
    Aligned<Label> labels;
    Aligned<Coverage> coverage;
    Aligned<float> lab;
    Aligned<ShortLabel> short_labels;  // This and `counts` are for Squares.
    Aligned<std::int16_t> counts;
    bool partial = false;
  };

  void take_in(std::ptrdiff_t y);
  void move_squares(float* weights);
  void weigh();
  bool any_partial() const;
  LabPlanes lab_of(Row& row) const;

  const PixelReader& reader_;
  Weighting weighting_;
  bool by_color_;  // Whether the weighting reads neighbors' colors, and not their labels.
  std::ptrdiff_t margin_;
  bool by_squares_;
  std::size_t capacity_;
  Labeler labeler_;
  std::optional<SlidingCounts> sliding_;
  std::vector<Row> storage_;
  std::vector<Row*> rows_;  // From top to bottom.
  std::vector<const Label*> label_rows_;
  Aligned<ShortLabel> left_;
  Aligned<Pixel> pixels_;
  Aligned<float> weights_;
  std::vector<double> precise_weights_;
  std::ptrdiff_t x_ = 0, y_ = 0;
  std::size_t count_ = 0;
};

}  // namespace colorhist::detail
