#include "colorhist/histogram.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <tuple>
#include <utility>

#include "base/require.hpp"
#include "histogram/correlation.hpp"
#include "histogram/ranking.hpp"

namespace colorhist {

using namespace detail;

struct Histogram::Data {
  Data(std::shared_ptr<const std::vector<Lab>> bins, std::vector<double> values)
      : colors(std::move(bins)), weights(std::move(values)) {
    require(!colors->empty(), "lab must hold at least one color");
    require(weights.size() == colors->size(), "weights must have one value for each color of lab");
    bool negative = false;
    for (const double weight : weights) {
      negative |= weight < 0;
      total += weight;
    }
    require(!negative && std::isfinite(total),
            "weights must be finite and not negative, with a finite sum");
  }
  Data(const Data&) = delete;
  Data& operator=(const Data&) = delete;
  ~Data() { delete prepared.load(); }

  std::shared_ptr<const std::vector<Lab>> colors;
  std::vector<double> weights;
  double total = 0;
  // Set once, with no lock that fork() could leave held.
  mutable std::atomic<const Prepared*> prepared{nullptr};
};

namespace {

std::vector<double> divided(std::vector<double> values, double by) {
  for (double& value : values) {
    value = by > 0 ? value / by : 0;
  }
  return values;
}

}  // namespace

Histogram::Histogram(std::vector<Lab> colors, std::vector<double> weights)
    : Histogram(std::make_shared<const Data>(
          std::make_shared<const std::vector<Lab>>(std::move(colors)), std::move(weights))) {
  for (const Lab& color : *data_->colors) {
    require(std::abs(color.l) <= 1000 && std::abs(color.a) <= 1000 && std::abs(color.b) <= 1000,
            "lab must be finite, and from -1000 to 1000");
  }
}

Histogram Histogram::with_weights(std::vector<double> weights) const {
  return Histogram(std::make_shared<const Data>(data_->colors, std::move(weights)));
}

const std::vector<Lab>& Histogram::colors() const { return *data_->colors; }
const std::vector<double>& Histogram::weights() const { return data_->weights; }
double Histogram::total() const { return data_->total; }

std::vector<double> Histogram::shares() const { return divided(weights(), total()); }

std::vector<double> Histogram::typicality() const {
  return divided(weights(), *std::max_element(weights().begin(), weights().end()));
}

bool Histogram::same_bins(const Histogram& other) const {
  return data_->colors == other.data_->colors || colors() == other.colors();
}

Histogram Histogram::ranked() const {
  require(total() > 0, kNoWeight);
  const std::vector<std::uint32_t> order = ranking(colors(), weights());
  return {pick(colors().data(), order), pick(weights().data(), order)};
}

const Prepared& Histogram::prepared() const {
  const Prepared* known = data_->prepared.load(std::memory_order_acquire);
  if (known == nullptr) {
    auto made = std::make_unique<const Prepared>(*this);
    if (data_->prepared.compare_exchange_strong(known, made.get())) {
      known = made.release();
    }
  }
  return *known;
}

std::vector<std::uint32_t> detail::ranking(const std::vector<Lab>& colors,
                                           const std::vector<double>& weights) {
  std::vector<std::uint32_t> order;
  order.reserve(weights.size());
  for (std::uint32_t i = 0; i < weights.size(); ++i) {
    if (weights[i] > 0) {
      order.push_back(i);
    }
  }
  std::sort(order.begin(), order.end(), [&](std::uint32_t i, std::uint32_t j) {
    return std::tie(weights[j], colors[i].l, colors[i].a, colors[i].b) <
           std::tie(weights[i], colors[j].l, colors[j].a, colors[j].b);
  });
  return order;
}

}  // namespace colorhist
