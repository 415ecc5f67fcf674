#include "colorhist/search.hpp"

namespace colorhist {

void Collection::add(const Descriptor& descriptor) {
  each_column([](const char*, auto& column, const auto& part) { column.push_back(part); }, columns_,
              descriptor);
}

std::vector<Segment> Collection::segments() const {
  Segment segment;
  segment.size = size();
  each_column([](const char*, auto& view, const auto& column) { view = column.data(); }, segment,
              columns_);
  return {segment};
}

}  // namespace colorhist
