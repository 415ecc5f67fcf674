#include "descriptor/gist.hpp"

#include <algorithm>
#include <numeric>

#include "descriptor/bytes.hpp"
#include "descriptor/look_tables.hpp"

namespace colorhist::detail {
namespace {

static_assert(std::size(kGistAxes) == Gist::kValues && sizeof(Sketch) == kSketchBytes);

constexpr double kAxisUnit = 256;

// A gist's value on the scale of a sketch's, from 0 to 15.
double on_sketch_scale(std::int8_t value) {
  constexpr double kRatio = double{kSketchStep} / kGistStep;
  return std::clamp((value + 0.5) / kRatio + 7.5, 0.0, 15.0);
}

}  // namespace

Gist make_gist(const Look& look) {
  Gist gist{};
  for (std::size_t i = 0; i < Gist::kValues; ++i) {
    const int sum = std::inner_product(look.values, look.values + Look::kValues, kGistAxes[i], 0);
    gist.values[i] = to_signed_byte(sum / (kAxisUnit * kGistStep));
  }
  return gist;
}

SketchQuery make_sketch_query(const Gist& gist) {
  SketchQuery query{};
  for (std::size_t i = 0; i < 2 * kSketchBytes; ++i) {
    query.doubled[i / kSketchBytes][i % kSketchBytes] =
        to_byte(2 * on_sketch_scale(gist.values[i]));
  }
  return query;
}

LookValues beyond_gist(const Look& look, const Gist& gist) {
  LookValues rest{};
  std::copy_n(look.values, Look::kValues, rest.begin());
  for (std::size_t i = 0; i < Gist::kValues; ++i) {
    const double amount = gist.values[i] * kGistStep / kAxisUnit;
    std::transform(rest.begin(), rest.end(), kGistAxes[i], rest.begin(),
                   [=](double value, double axis) { return value - amount * axis; });
  }
  return rest;
}

void set_look(Descriptor& descriptor, const Look& look) {
  descriptor.look = look;
  descriptor.gist = make_gist(look);
  const auto code = [&](std::size_t i) {
    return to_byte(on_sketch_scale(descriptor.gist.values[i]));
  };
  for (std::size_t i = 0; i < kSketchBytes; ++i) {
    descriptor.sketch.bytes[i] = static_cast<std::uint8_t>(code(i) | code(kSketchBytes + i) << 4);
  }
}

}  // namespace colorhist::detail
