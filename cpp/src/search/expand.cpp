// Query expansion by diffusion. The query and its best matches form a graph, each joined to its
// nearest few. What spreads to an image from the query along that graph raises its score.
#include <algorithm>
#include <cmath>
#include <cstring>

#include "base/parallel.hpp"
#include "colorhist/search.hpp"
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

// Joins each node to its nearest few.
std::vector<Edge> link(const std::vector<Look>& looks, const Execution& execution) {
  const std::size_t size = looks.size(), degree = std::min(kNeighbors, size - 1);
  std::vector<Edge> edges(size * degree, {0, 0, -1});
  // Each node's edges stay in order of weight, and the earlier of two equal ones stays ahead.
  const auto offer = [&](const Edge& edge) {
    Edge *const first = &edges[edge.from * degree], *last = first + degree - 1;
    if (edge.weight > last->weight) {
      for (; last != first && edge.weight > last[-1].weight; --last) {
        *last = last[-1];
      }
      *last = edge;
    }
  };
  for (std::size_t node = 0; node < size; ++node) {
    checkpoint(execution);
    for (std::size_t other = 0; other < node; ++other) {
      const double score = similarity(looks[node], looks[other]);
      offer({node, other, score * score});
      offer({other, node, score * score});
    }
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
  std::vector<std::size_t> nodes;
  for (const Look* last = &query; nodes.size() < matches.size();) {
    const Match& match = matches[nodes.size()];
    if (compare(look_of(match), *last) != 0) {
      if (nodes.size() >= kNodes || match.score == 0) {
        break;
      }
      last = &look_of(match);
      looks.push_back(*last);
    }
    nodes.push_back(looks.size() - 1);
  }

  if (looks.size() > 2) {
    const std::vector<double> amounts = diffuse(link(looks, execution), looks.size());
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
