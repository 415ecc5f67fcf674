#include "colorhist/embed.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <mutex>
#include <numeric>
#include <random>

#include "base/require.hpp"
#include "compare/projection.hpp"
#include "descriptor/gist.hpp"
#include "histogram/correlation.hpp"

namespace colorhist {
namespace {

using namespace detail;

double margin_for(std::size_t dimensions) {
  const double fineness = static_cast<double>(dimensions) / 1024;
  return 0.001 + 0.13 * fineness * fineness * std::sqrt(fineness);
}

// The last one built is kept, so that embedding queries one at a time is cheap. Nobody waits for
// its lock, which could stay locked in a child after fork().
std::shared_ptr<const Projection> projection_for(std::size_t dimensions,
                                                 const Execution& execution) {
  static std::mutex mutex;
  static std::shared_ptr<const Projection> last;
  if (const std::unique_lock lock(mutex, std::try_to_lock);
      lock && last && last->dimensions() == dimensions) {
    return last;
  }
  auto built = std::make_shared<const Projection>(
      Projection::Settings{dimensions, kRadius, 4, margin_for(dimensions)}, execution);
  if (const std::unique_lock lock(mutex, std::try_to_lock); lock) {
    last = built;
  }
  return built;
}

std::size_t checked_dimensions(int dimensions) {
  require(dimensions >= 8 && dimensions <= 1024, "dim must be from 8 to 1024");
  return static_cast<std::size_t>(dimensions);
}

// In fewer values than it has, a look is its gist, and then the rest of it folded together. Signs
// that vary make the errors of folding cancel.
LookValues shortened(const Look& look, std::size_t size) {
  LookValues values{};
  if (size >= Look::kValues) {
    std::copy_n(look.values, Look::kValues, values.begin());
    return values;
  }
  const Gist gist = make_gist(look);
  std::transform(gist.values, gist.values + std::min(size, Gist::kValues), values.begin(),
                 [](double value) { return kGistStep * value; });
  if (size >= Gist::kValues * 3 / 2) {  // In less room, the errors would outweigh the gain.
    const LookValues rest = beyond_gist(look, gist);
    std::minstd_rand signs;
    for (std::size_t i = 0; i < rest.size(); ++i) {
      values[Gist::kValues + i % (size - Gist::kValues)] += signs() % 2 == 0 ? rest[i] : -rest[i];
    }
  }
  return values;
}

}  // namespace

void embed(const std::vector<Histogram>& histograms, int dimensions, float* vectors,
           const Execution& execution) {
  const std::size_t stride = checked_dimensions(dimensions);
  // Past this, the margin would lose more than finer blobs gain.
  const std::size_t width = std::min<std::size_t>(stride, 512);
  const std::shared_ptr<const Projection> projection = projection_for(width, execution);
  // Projecting and the margin both shorten vectors a little, which would make scores low on
  // average.
  const double gain = 1.008 + margin_for(width) / 12;
  parallel_each(histograms.size(), 16, execution, [&](std::size_t i, const Worker& worker) {
    const Prepared& bins = histograms[i].prepared();
    float* vector = vectors + i * stride;
    std::fill(vector + width, vector + stride, 0.0F);
    projection->apply(bins.colors().planes(), bins.shares(), vector);
    const auto scale = static_cast<float>(gain / bins.norm(kRadius, worker.execution));
    std::transform(vector, vector + width, vector, [scale](float x) { return x * scale; });
  });
}

void embed(const std::vector<Descriptor>& descriptors, int dimensions, float* vectors,
           const Execution& execution) {
  const std::size_t stride = checked_dimensions(dimensions);
  parallel_each(descriptors.size(), 128, execution, [&](std::size_t i, const Worker&) {
    const LookValues values = shortened(descriptors[i], stride);
    const double square = std::inner_product(values.begin(), values.end(), values.begin(), 1e-30);
    const double scale = 1 / std::sqrt(square);
    float* const end = std::transform(
        values.data(), values.data() + std::min(stride, values.size()), vectors + i * stride,
        [=](double x) { return static_cast<float>(x * scale); });
    std::fill(end, vectors + (i + 1) * stride, 0.0F);
  });
}

}  // namespace colorhist
