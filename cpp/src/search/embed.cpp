#include "colorhist/embed.hpp"

#include <algorithm>
#include <memory>

#include "../correlation.hpp"
#include "../require.hpp"
#include "projection.hpp"

namespace colorhist {
namespace {

using namespace detail;

// The last one built is kept, so that embedding queries one at a time is cheap. A lock held while
// building could stay locked in a child after fork().
std::shared_ptr<const Projection> projection_for(std::size_t dimensions,
                                                 const Execution& execution) {
  thread_local std::shared_ptr<const Projection> last;
  if (!last || last->dimensions() != dimensions) {
    last = std::make_shared<Projection>(Projection::Settings{dimensions, kRadius, 1, 4}, execution);
  }
  return last;
}

}  // namespace

void embed(const std::vector<Histogram>& histograms, int dimensions, float* vectors,
           const Execution& execution) {
  require(dimensions >= 8 && dimensions <= 1024, "dim must be from 8 to 1024");
  const auto width = static_cast<std::size_t>(dimensions);
  const std::shared_ptr<const Projection> projection = projection_for(width, execution);
  parallel_each(histograms.size(), 16, execution, [&](std::size_t i, const Worker& worker) {
    const Prepared& bins = histograms[i].prepared();
    float* vector = vectors + i * width;
    projection->apply(bins.colors().planes(), bins.shares(), vector);
    const auto norm = static_cast<float>(bins.norm(kRadius, worker.execution));
    std::transform(vector, vector + width, vector, [norm](float x) { return x / norm; });
  });
}

}  // namespace colorhist
