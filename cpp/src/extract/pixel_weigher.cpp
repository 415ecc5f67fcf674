#include "extract/pixel_weigher.hpp"

#include <algorithm>
#include <type_traits>

#include "base/dispatch.hpp"
#include "kernels/color.hpp"

namespace colorhist::detail {
namespace {

const WeightKernels::FromLabels& from_labels(Weighting weighting) {
  const auto& run = kernels<WeightKernels>();
  return weighting == Weighting::probability         ? run.probability
         : weighting == Weighting::entropy           ? run.entropy
         : weighting == Weighting::fuzzy_probability ? run.fuzzy_probability
                                                     : run.fuzzy_entropy;
}

}  // namespace

PixelWeigher::PixelWeigher(const PixelReader& reader, const Bins& bins, Weighting weighting,
                           int neighborhood)
    : reader_(reader),
      weighting_(weighting),
      by_color_(weighting == Weighting::laplacian_squared || weighting == Weighting::laplacian ||
                weighting == Weighting::inverse_laplacian),
      margin_(weighting == Weighting::none ? 0
              : by_color_                  ? 1
                                           : neighborhood / 2),
      by_squares_(margin_ > 1 && neighborhood <= kLargestSquare &&
                  bins.blank.size() <= kMostShortLabels),
      capacity_(round_up(std::min(reader.width(), kSpan) + 2 * margin_, kPadding) + kPadding),
      labeler_(bins, capacity_),
      storage_(2 * margin_ + 1),
      label_rows_(storage_.size()),
      left_(by_squares_ ? capacity_ + 2 * kPadding : 0),
      pixels_(capacity_),
      weights_(capacity_),
      precise_weights_(reader.has_weights() ? capacity_ : 0) {
  for (Row& row : storage_) {
    row = {Aligned<Label>(capacity_), Aligned<Coverage>(capacity_),
           Aligned<float>(by_color_ ? 3 * capacity_ + kPadding : 0),
           Aligned<ShortLabel>(by_squares_ ? capacity_ + 2 * kPadding : 0),
           Aligned<std::int16_t>(by_squares_ ? neighborhood * capacity_ : 0)};
    rows_.push_back(&row);
  }
  if (margin_ > 1 && !by_squares_) {
    sliding_.emplace(weighting, neighborhood, bins.blank.size());
  }
}

LabPlanes PixelWeigher::lab_of(Row& row) const {
  float* first = row.lab.data() + kPadding;
  return {first, first + capacity_, first + 2 * capacity_};
}

void PixelWeigher::start(std::ptrdiff_t y, std::ptrdiff_t x, std::size_t count) {
  x_ = x;
  y_ = y;
  count_ = count;
  for (std::ptrdiff_t k = 0; k < 2 * margin_; ++k) {
    take_in(y - margin_ + k);
    if (by_squares_) {
      move_squares(nullptr);
    }
  }
}

// Row y becomes the last, in the place of the first.
void PixelWeigher::take_in(std::ptrdiff_t y) {
  std::rotate(rows_.begin(), rows_.begin() + 1, rows_.end());
  Row& row = *rows_.back();
  const std::ptrdiff_t length = static_cast<std::ptrdiff_t>(count_) + 2 * margin_;
  const std::ptrdiff_t origin = x_ - margin_;
  const std::ptrdiff_t first = std::max<std::ptrdiff_t>(-origin, 0);
  const std::ptrdiff_t last = std::min(length, reader_.width() - origin);
  row.partial =
      reader_.read(std::clamp<std::ptrdiff_t>(y, 0, reader_.height() - 1), origin + first,
                   last - first, pixels_.data() + first, row.coverage.data() + first) != nullptr;
  const auto repeat_borders = [&](auto* values) {
    std::fill(values, values + first, values[first]);
    std::fill(values + last, values + length, values[last - 1]);
  };
  repeat_borders(pixels_.data());
  repeat_borders(row.coverage.data());
  const auto mark_hidden = [&](auto* values, auto mark) {
    const Coverage* coverage = row.coverage.data();
    for (std::ptrdiff_t i = 0, end = row.partial ? length : 0; i < end; ++i) {
      const auto value = values[i];
      values[i] = coverage[i] == 0 ? mark : value;
    }
  };

  if (by_color_) {
    const LabPlanes lab = lab_of(row);
    kernels<ColorKernels>().pixels_to_lab(pixels_.data(), length, lab);
    labeler_.label(pixels_.data(), length, row.labels.data(), &lab);
    mark_hidden(lab.l, kHiddenLightness);
  } else {
    labeler_.label(pixels_.data(), length, row.labels.data());
    if (margin_ > 0) {
      mark_hidden(row.labels.data(), kHidden);
    }
  }
}

bool PixelWeigher::any_partial() const {
  return std::any_of(rows_.begin(), rows_.end(), [](const Row* row) { return row->partial; });
}

void PixelWeigher::move_squares(float* weights) {
  Row& entered = *rows_.back();
  std::swap(entered.short_labels, left_);
  std::transform(entered.labels.data(), entered.labels.data() + count_ + 2 * margin_,
                 entered.short_labels.data() + kPadding,
                 [](Label label) { return static_cast<ShortLabel>(label); });
  Squares squares{
      static_cast<int>(rows_.size()), any_partial(), left_.data() + kPadding, {}, {}, capacity_};
  for (std::size_t k = 0; k < rows_.size(); ++k) {
    squares.labels[k] = rows_[k]->short_labels.data() + kPadding;
    squares.counts[k] = rows_[k]->counts.data();
  }
  from_labels(weighting_).wider(squares, count_, weights);
}

void PixelWeigher::weigh() {
  const auto& run = kernels<WeightKernels>();
  float* raw = weights_.data();
  if (by_color_) {
    // Starting at the margin wastes one value, and keeps most loads aligned.
    const LabPlanes rows[] = {lab_of(*rows_[0]), lab_of(*rows_[1]), lab_of(*rows_[2])};
    (weighting_ == Weighting::laplacian_squared ? run.laplacian_squared
     : weighting_ == Weighting::laplacian
         ? run.laplacian
         : run.inverse_laplacian)(rows, count_ + 1, any_partial(), raw);
  } else if (by_squares_) {
    move_squares(raw);
  } else {
    std::transform(rows_.begin(), rows_.end(), label_rows_.begin(),
                   [&](const Row* row) { return row->labels.data() + margin_; });
    if (sliding_) {
      sliding_->weigh(label_rows_.data(), count_, raw);
    } else {
      from_labels(weighting_).three(label_rows_.data(), count_, raw);
    }
  }
}

PixelWeigher::Span PixelWeigher::next() {
  take_in(y_ + margin_);
  const Row& row = *rows_[margin_];
  Span span{row.labels.data() + margin_, row.partial ? row.coverage.data() + margin_ : nullptr,
            nullptr, nullptr};
  const auto covered = [&](auto* weights) {
    using Weight = std::remove_pointer_t<decltype(weights)>;
    for (std::size_t i = 0, end = row.partial ? count_ : 0; i < end; ++i) {
      weights[i] *= static_cast<Weight>(static_cast<std::int32_t>(span.coverage[i])) /
                    static_cast<Weight>(kFullCoverage);
    }
    return weights;
  };
  if (reader_.has_weights()) {
    reader_.read_weights(y_, x_, count_, precise_weights_.data());
    span.precise_weights = covered(precise_weights_.data());
  } else if (weighting_ != Weighting::none) {
    weigh();
    span.weights = covered(weights_.data() + (by_color_ ? 1 : 0));
  }
  ++y_;
  return span;
}

}  // namespace colorhist::detail
