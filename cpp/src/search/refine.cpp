// A better query from images that a person has marked, by ridge regression: the vector whose dot
// product comes close to 1 with each look that is wanted, and to 0 with each that is not.
#include <algorithm>
#include <numeric>

#include "base/parallel.hpp"
#include "colorhist/look.hpp"
#include "descriptor/look.hpp"

namespace colorhist {
namespace {

using namespace detail;

// Keeps the query from turning on the small ways in which a few marked images happen to differ.
constexpr double kRidge = 0.5 * Look::kLength * Look::kLength;

// Conjugate gradients stop after this many steps, or once the squared error has shrunk this much.
constexpr int kMostSteps = 100;
constexpr double kTolerance = 1e-8;

template <class Values>
double dot(const LookValues& x, const Values& y) {
  return std::inner_product(x.begin(), x.end(), std::begin(y), 0.0);
}

template <class Values>
void add(LookValues& sum, double factor, const Values& values) {
  std::transform(sum.begin(), sum.end(), std::begin(values), sum.begin(),
                 [factor](double x, double y) { return x + factor * y; });
}

}  // namespace

Look refine(const Look& query, const std::vector<Look>& like, const std::vector<Look>& unlike,
            const Execution& execution) {
  if (like.empty() && unlike.empty()) {
    return query;
  }
  std::vector<Look> marked{query};
  marked.insert(marked.end(), like.begin(), like.end());
  LookValues solution{}, error{};
  for (const Look& look : marked) {
    add(error, 1, look.values);
  }
  marked.insert(marked.end(), unlike.begin(), unlike.end());

  LookValues direction = error;
  double square = dot(error, error);
  const double enough = kTolerance * square;
  for (int step = 0; step < kMostSteps && square > enough; ++step) {
    checkpoint(execution);
    LookValues effect{};
    add(effect, kRidge, direction);
    for (const Look& look : marked) {
      add(effect, dot(direction, look.values), look.values);
    }
    const double length = square / dot(direction, effect), before = square;
    add(solution, length, direction);
    add(error, -length, effect);
    square = dot(error, error);
    LookValues next = error;
    add(next, square / before, direction);
    direction = next;
  }
  return to_look(solution);
}

}  // namespace colorhist
