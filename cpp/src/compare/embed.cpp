#include "colorhist/embed.hpp"

#include <algorithm>
#include <cmath>
#include <memory>

#include "base/require.hpp"
#include "compare/projection.hpp"
#include "histogram/correlation.hpp"

namespace colorhist {
namespace {

using namespace detail;

double margin_for(std::size_t dimensions) {
  const double fineness = static_cast<double>(dimensions) / 1024;
  return 0.001 + 0.13 * fineness * fineness * std::sqrt(fineness);
}

// The last one built is kept, so that embedding queries one at a time is cheap. A lock held while
// building could stay locked in a child after fork().
std::shared_ptr<const Projection> projection_for(std::size_t dimensions,
                                                 const Execution& execution) {
  thread_local std::shared_ptr<const Projection> last;
  if (!last || last->dimensions() != dimensions) {
    last = std::make_shared<Projection>(
        Projection::Settings{dimensions, kRadius, 1, 4, margin_for(dimensions)}, execution);
  }
  return last;
}

}  // namespace

void embed(const std::vector<Histogram>& histograms, int dimensions, float* vectors,
           const Execution& execution) {
  require(dimensions >= 8 && dimensions <= 1024, "dim must be from 8 to 1024");
  const auto stride = static_cast<std::size_t>(dimensions);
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

}  // namespace colorhist
