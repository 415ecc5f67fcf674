// Query expansion by diffusion. The query and its best matches form a graph, each joined to its
// nearest few. What spreads to an image from the query along that graph raises its score.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

#include "base/dispatch.hpp"
#include "colorhist/search.hpp"
#include "descriptor/gist.hpp"
#include "kernels/looks.hpp"
#include "search/top_k.hpp"

namespace colorhist {
namespace {

using namespace detail;

constexpr std::size_t kNodes = 400, kNeighbors = 8;
constexpr int kRounds = 40;
constexpr double kRetention = 0.99, kLift = 0.95;

struct Edge {
  std::size_t from, to;
  double weight;
};

// Joins each node to the few whose gists are nearest. Those of the query are the best matches.
std::vector<Edge> link(const std::vector<Look>& looks, const std::vector<Gist>& gists) {
  const std::size_t size = looks.size(), degree = std::min(kNeighbors, size - 1);
  // With the other node's number in the low half, one comparison of integers also settles ties.
  std::vector<std::uint64_t> nearest(size * degree, UINT64_MAX);
  const auto offer = [&](std::size_t node, std::uint64_t key) {
    std::uint64_t *const first = &nearest[node * degree], *last = first + degree - 1;
    if (key < *last) {
      for (; last != first && key < last[-1]; --last) {
        *last = last[-1];
      }
      *last = key;
    }
  };
  std::vector<std::uint32_t> numbers(size);
  std::iota(numbers.begin(), numbers.end(), 0);
  std::vector<std::int32_t> squares(size);
  for (std::size_t node = 1; node < size; ++node) {
    kernels<LookKernels>().compare_gists(gists[node].values, gists.data(), numbers.data(), node,
                                         squares.data());
    for (std::size_t other = node; other-- > 0;) {
      const std::uint64_t square = static_cast<std::uint64_t>(squares[other]) << 32;
      offer(node, square | other);
      offer(other, other == 0 ? node : square | node);
    }
  }
  std::vector<Edge> edges;
  for (const std::uint64_t key : nearest) {
    const std::size_t from = edges.size() / degree, to = static_cast<std::uint32_t>(key);
    const double score = similarity(looks[from], looks[to]);
    edges.push_back({from, to, score * score});
  }
  return edges;
}

// How much reaches each node from node 0, as a share of the most that reaches any.
std::vector<double> diffuse(std::vector<Edge> edges, std::size_t size) {
  std::vector<double> degrees(size, 1e-30);
  for (const Edge& edge : edges) {
    degrees[edge.from] += edge.weight;
    degrees[edge.to] += edge.weight;
  }
  for (Edge& edge : edges) {
    edge.weight *= kRetention / std::sqrt(degrees[edge.from] * degrees[edge.to]);
  }
  std::vector<double> amounts(size), next(size);
  for (int step = 0; step < kRounds; ++step) {
    std::fill(next.begin(), next.end(), 0);
    next[0] = 1;
    for (const Edge& edge : edges) {
      next[edge.from] += edge.weight * amounts[edge.to];
      next[edge.to] += edge.weight * amounts[edge.from];
    }
    amounts.swap(next);
  }
  const double most = *std::max_element(amounts.begin() + 1, amounts.end()) + 1e-30;
  for (double& amount : amounts) {
    amount /= most;
  }
  return amounts;
}

}  // namespace

std::vector<Match> search_expanded(const std::vector<Segment>& segments, const Look& query,
                                   const SearchOptions& options, const Execution& execution) {
  std::vector<Match> matches =
      search(segments, query, {std::max(options.k, kNodes), 0, options.exact}, execution);
  const auto look_of = [&](const Match& match) -> const Look& {
    const Segment& segment = segments[match.segment];
    return *checked(segment, segment.look + match.row);
  };
  const auto compare = [](const Look& x, const Look& y) {
    return std::memcmp(&x, &y, sizeof(Look));
  };
  // An order that does not depend on where rows are stored, with copies side by side.
  std::sort(matches.begin(), matches.end(), [&](const Match& x, const Match& y) {
    return x.score != y.score ? x.score > y.score : compare(look_of(x), look_of(y)) < 0;
  });

  // Copies share a node, or they would be each other's only neighbors.
  std::vector<Look> looks{query};
  std::vector<Gist> gists{make_gist(query)};
  std::vector<std::size_t> nodes;
  for (const Look* last = &query; nodes.size() < matches.size();) {
    const Match& match = matches[nodes.size()];
    if (compare(look_of(match), *last) != 0) {
      if (nodes.size() >= kNodes || match.score == 0) {
        break;
      }
      last = &look_of(match);
      looks.push_back(*last);
      const Segment& segment = segments[match.segment];
      gists.push_back(*checked(segment, segment.gist + match.row));
    }
    nodes.push_back(looks.size() - 1);
  }

  if (looks.size() > 2) {
    const std::vector<double> amounts = diffuse(link(looks, gists), looks.size());
    // Scores rise toward the best one, never past it: the closest match stays first.
    const std::size_t first = std::find(nodes.begin(), nodes.end(), 1) - nodes.begin();
    const double best = matches[first].score;
    for (std::size_t i = first; i < nodes.size(); ++i) {
      matches[i].score += (best - matches[i].score) * kLift * std::sqrt(amounts[nodes[i]]);
    }
  }
  return best_of(matches, options.k, options.min_score);
}

}  // namespace colorhist
