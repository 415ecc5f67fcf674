#include "colorhist/overview.hpp"

#include <algorithm>
#include <functional>

#include "segments.hpp"

namespace colorhist::bindings {
namespace {

/// A column's allowed rows.
template <class Part>
std::vector<Part> gather(const Segments& segments, const Part* Columns<ArrayView>::* column) {
  std::vector<Part> parts;
  for (const Segment& segment : segments.views()) {
    if (segment.blocks != nullptr) {
      segment.blocks->check(segment.*column, segment.size * sizeof(Part));
    }
    for (std::size_t row = 0; row < segment.size; ++row) {
      if (segment.allowed == nullptr || segment.allowed[row] != 0) {
        parts.push_back((segment.*column)[row]);
      }
    }
  }
  return parts;
}

}  // namespace

void bind_overview(py::module_& module) {
  module.def(
      "select_monochrome",
      [](const Segments& segments, bool wanted) {
        std::vector<py::array_t<bool>> masks;
        for (const Segment& segment : segments.views()) {
          py::array_t<bool>& mask = masks.emplace_back(static_cast<py::ssize_t>(segment.size));
          select_monochrome(segment, wanted, reinterpret_cast<std::uint8_t*>(mask.mutable_data()));
        }
        return masks;
      },
      "segments"_a, "wanted"_a);

  module.def(
      "order_by_color",
      [](const Segments& segments, std::size_t k, int threads) {
        return to_tuple(without_gil(threads, [&](const Execution& execution) {
          return order_by_color(segments.views(), {k}, execution);
        }));
      },
      "segments"_a, "k"_a, "threads"_a);

  module.def(
      "gather_facts",
      [](const Segments& segments) {
        const std::vector<Facts> facts = gather(segments, &Segment::facts);
        const auto field = [&](auto member) {
          std::vector<std::int64_t> values(facts.size());
          std::transform(facts.begin(), facts.end(), values.begin(), std::mem_fn(member));
          return to_array(values);
        };
        return py::dict("width"_a = field(&Facts::width), "height"_a = field(&Facts::height),
                        "lightness"_a = field(&Facts::lightness),
                        "colorfulness"_a = field(&Facts::colorfulness),
                        "monochrome"_a = field(&Facts::monochrome),
                        "provisional"_a = field(&Facts::provisional));
      },
      "segments"_a);

  module.def(
      "gather_words",
      [](const Segments& segments, bool subject) {
        std::vector<float> shares;
        const auto add = [&](const WordShares& words) {
          for (const float share : words.of) {
            shares.push_back(share / kFullShare);
          }
        };
        if (subject) {
          for (const Subject& row : gather(segments, &Segment::subject)) {
            add(row.words);
          }
        } else {
          for (const WordShares& row : gather(segments, &Segment::words)) {
            add(row);
          }
        }
        return to_array(shares);
      },
      "segments"_a, "subject"_a);
}

}  // namespace colorhist::bindings
