// Query expansion by diffusion. The query and its best matches form a graph, each joined to its
// nearest few. What spreads to an image from the query along that graph raises its score.
#include <algorithm>
#include <cmath>
#include <cstring>

#include "base/dispatch.hpp"
#include "base/parallel.hpp"
#include "colorhist/search.hpp"
#include "descriptor/look.hpp"
#include "search/top_k.hpp"

namespace colorhist {
namespace {

using namespace detail;

constexpr std::size_t kNodes = 400, kCandidates = 24, kNeighbors = 8;
constexpr int kRounds = 40;
constexpr double kRetention = 0.99, kLift = 0.95;

struct Edge {
  std::size_t from, to;
  double weight;
};

// Joins each node to the nearest few of those whose sketches are closest to its own.
std::vector<Edge> link(const std::vector<OpenLook>& looks, const std::vector<Sketch>& sketches,
                       const Execution& execution) {
  const std::size_t size = looks.size(), degree = std::min(kNeighbors, size - 1);
  std::vector<Edge> edges(size * degree);
  parallel_each(size, 64, execution, [&](std::size_t node, const Worker&) {
    std::vector<float> closeness(size + kPadding);
    kernels<MatchingKernels>().score_sketches(&sketches[node], sketches.data(), size,
                                              closeness.data());
    // With the node's number in the low half, one comparison of integers also settles ties.
    std::vector<std::uint64_t> keys;
    for (std::size_t other = 0; other < size; ++other) {
      if (other != node) {
        keys.push_back(static_cast<std::uint64_t>(-closeness[other]) << 32 | other);
      }
    }
    // The query's neighbors matter most, so it tries all nodes.
    const std::size_t tried = node == 0 ? keys.size() : std::min(kCandidates, keys.size());
    std::nth_element(keys.begin(), keys.begin() + static_cast<std::ptrdiff_t>(tried) - 1,
                     keys.end());
    std::vector<Edge> candidates;
    for (std::size_t i = 0; i < tried; ++i) {
      const std::size_t other = static_cast<std::uint32_t>(keys[i]);
      const double score = looks[node].similarity(looks[other]);
      candidates.push_back({node, other, score * score});
    }
    std::partial_sort_copy(candidates.begin(), candidates.end(), &edges[node * degree],
                           &edges[node * degree] + degree, [](const Edge& x, const Edge& y) {
                             return x.weight != y.weight ? x.weight > y.weight : x.to < y.to;
                           });
  });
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

std::vector<Match> search_expanded(const std::vector<Segment>& segments, const Descriptor& query,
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
  std::vector<OpenLook> looks{OpenLook(query.look)};
  std::vector<Sketch> sketches{query.sketch};
  std::vector<std::size_t> nodes;
  for (const Look* last = &query.look; nodes.size() < matches.size();) {
    const Match& match = matches[nodes.size()];
    if (compare(look_of(match), *last) != 0) {
      if (nodes.size() >= kNodes || match.score == 0) {
        break;
      }
      last = &look_of(match);
      looks.emplace_back(*last);
      const Segment& segment = segments[match.segment];
      sketches.push_back(*checked(segment, segment.sketch + match.row));
    }
    nodes.push_back(looks.size() - 1);
  }

  if (looks.size() > 2) {
    const std::vector<double> amounts = diffuse(link(looks, sketches, execution), looks.size());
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
