// The bytes of a segment, and of the query, under every search.
#include <set>
#include <utility>

#include "damage.hpp"

using namespace colorhist;
using namespace colorhist::fuzz;

namespace {

using Segments = std::vector<Segment>;

template <class Part>
using Array = std::vector<Part>;

// Each column is an allocation of its exact size, so that reading past it is caught.
class Rows {
 public:
  explicit Rows(Input& input) : allowed_(input.ConsumeIntegralInRange(1, 70), 1) {
    std::vector<Descriptor> kinds(input.ConsumeIntegralInRange<std::size_t>(1, kPictures));
    for (Descriptor& kind : kinds) {
      kind = damaged_descriptor(input);
    }
    view_.size = allowed_.size();
    each_column([&](const char*, auto& column) { column.reserve(view_.size); }, columns_);
    for (std::size_t row = 0; row < view_.size; ++row) {
      each_column([](const char*, auto& column, auto& part) { column.push_back(part); }, columns_,
                  kinds[row % kinds.size()]);
    }
    each_column([](const char*, auto& start, auto& column) { start = column.data(); }, view_,
                columns_);
    if (input.ConsumeBool()) {
      damage(allowed_, input);
      view_.allowed = allowed_.data();
    }
  }

  // First passes leave rows out only in large collections, which repeating a segment makes cheaply.
  Segments repeated_to(std::size_t rows) const { return {rows / view_.size + 1, view_}; }

 private:
  Bytes allowed_;
  Columns<Array> columns_;
  Segment view_;
};

template <class Matches>
void check(const Segments& segments, const Matches& matches) {
  std::set<std::pair<std::size_t, std::size_t>> seen;
  double before = 1;
  for (const Match& match : matches) {
    const Segment& segment = segments.at(match.segment);
    expect(match.row < segment.size && (!segment.allowed || segment.allowed[match.row] != 0),
           "an allowed row");
    expect(seen.insert({match.segment, match.row}).second, "each row once");
    expect(match.score >= 0 && match.score <= before, "scores that fall from 1 to 0");
    before = match.score;
  }
}

void check(const Segments& segments, const Duplicates& found) {
  for (const CopyPair& pair : found.pairs) {
    check(segments, std::vector<Match>{{pair.a.segment, pair.a.row, pair.score},
                                       {pair.b.segment, pair.b.row, pair.score}});
  }
  std::vector<Match> members;
  for (const std::vector<Location>& group : found.groups) {
    for (const Location& member : group) {
      members.push_back({member.segment, member.row, 1});
    }
  }
  check(segments, members);
}

std::vector<ColorShare> some_colors(Input& input, int least) {
  static const std::vector<std::string_view> names = color_names();
  const auto byte = [&] { return input.ConsumeIntegral<std::uint8_t>(); };
  std::vector<ColorShare> colors(input.ConsumeIntegralInRange(least, 3));
  for (ColorShare& color : colors) {
    color.share = (byte() + 1) / 256.0;
    if (input.ConsumeBool()) {
      color.color = Rgb{byte(), byte(), byte()};
    } else {
      color.color = std::string(names[byte() % (input.ConsumeBool() ? names.size() : 11)]);
    }
  }
  return colors;
}

enum class Search : std::uint8_t {
  example,
  expanded,
  histogram,
  colors,
  containing,
  region,
  order,
  copies,
  duplicates,
  across,
  kMaxValue = across
};

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer fixes the name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  Input input(data, size);
  choose_level(input);
  const auto kind = input.ConsumeEnum<Search>();
  const SearchOptions options{input.ConsumeIntegralInRange<std::size_t>(1, 20),
                              input.ConsumeBool() ? 0.5 : 0, input.ConsumeBool()};
  const bool large = input.ConsumeIntegralInRange(0, 31) == 31 && !options.exact;
  const bool subject = input.ConsumeBool();
  const Rows rows(input);
  const Descriptor query = damaged_descriptor(input);
  Segments all = rows.repeated_to(!large ? 0 : kind == Search::example ? 110'000 : 600);

  switch (kind) {
    case Search::example:
      check(all, search(all, query.look, options, kOneThread));
      break;
    case Search::expanded:
      check(all, search_expanded(all, query.look, options, kOneThread));
      break;
    case Search::histogram:
      check(all, search(all, to_histogram(query.mix), options, kOneThread));
      break;
    case Search::colors:
      check(all, search_colors(all, {some_colors(input, 1), subject}, options, kOneThread));
      break;
    case Search::containing: {
      ContainingQuery wanted{some_colors(input, 0)};
      wanted.at_most = some_colors(input, wanted.at_least.empty());
      wanted.tolerance = input.ConsumeIntegralInRange(1, 100);
      wanted.subject = subject;
      const std::vector<Match> matches = search_containing(all, wanted, options, kOneThread);
      check(all, matches);
      for (const double share : color_shares(all, matches, wanted)) {
        expect(share >= 0 && share <= 1, "shares from 0 to 1");
      }
      const std::vector<Bytes> selected = select_containing(all, wanted, kOneThread);
      for (const Match& match : matches) {
        expect(selected[match.segment][match.row] != 0, "every match to be selected");
      }
      break;
    }
    case Search::region:
      check(all, search_region(all, query, options, kOneThread));
      break;
    case Search::order: {
      Bytes selected(all[0].size);
      select_monochrome(all[0], subject, selected.data());
      all[0].allowed = selected.data();
      check(all, order_by_color(all, options, kOneThread));
      break;
    }
    case Search::copies:
      check(all, search_copies(all, query, options, kOneThread));
      break;
    case Search::duplicates:
      check(all, duplicates(all, {}, kOneThread));
      break;
    case Search::across: {
      const Rows others(input);
      const Duplicates found = duplicates_across(all, others.repeated_to(0), {}, kOneThread);
      all.push_back(others.repeated_to(0)[0]);
      check(all, found);
      break;
    }
  }
  return 0;
}
