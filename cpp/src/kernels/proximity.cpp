#include "proximity.hpp"

#include "cie94.hpp"
#include "simd.hpp"

namespace colorhist::detail {
namespace {

constexpr float kFar = 1e30F;
constexpr std::size_t kVectors = kGroup / kLanes;

std::size_t group_count(const ColorPlanes& points) { return (points.size + kGroup - 1) / kGroup; }

void prepare(const ColorPlanes& points, const GroupBoxes& boxes) {
  float* const planes[] = {points.l, points.a, points.b};
  for (float* plane : planes) {
    for (std::size_t i = points.size; i % kGroup != 0; ++i) {
      plane[i] = plane[points.size - 1];
    }
  }
  for (std::size_t group = 0; group < group_count(points); ++group) {
    const std::size_t start = group * kGroup;
    Floats root{};
    for (std::size_t i = start; i < start + kGroup; i += kLanes) {
      const Colors colors = with_chroma(Floats{}, load(points.a + i), load(points.b + i));
      store(points.chroma + i, colors.chroma);
      store(points.root + i, colors.root);
      root = max(root, colors.root);
    }
    boxes.root[group] = highest(root);
    for (int axis = 0; axis < 3; ++axis) {
      Floats low = splat(kFar), high = splat(-kFar);
      for (std::size_t i = start; i < start + kGroup; i += kLanes) {
        low = min(low, load(planes[axis] + i));
        high = max(high, load(planes[axis] + i));
      }
      const float from = lowest(low), to = highest(high);
      boxes.middle[axis][group] = (from + to) / 2;
      boxes.half[axis][group] = (to - from) / 2 + 1e-3F;  // Wider than any rounding.
    }
  }
}

struct Boxes {
  Floats middle[3], half[3], root;
};

template <class Read>
inline Boxes read_boxes(const GroupBoxes& from, Read read) {
  return {{read(from.middle[0]), read(from.middle[1]), read(from.middle[2])},
          {read(from.half[0]), read(from.half[1]), read(from.half[2])},
          read(from.root)};
}

inline Boxes splat_box(const GroupBoxes& from, std::size_t group) {
  return read_boxes(from, [group](const float* plane) { return splat(plane[group]); });
}

struct Gap {
  Floats bound;      // No point of the box has a smaller squared distance.
  Floats to_middle;  // Roughly the squared distance to the middle of the box.
};

inline Gap gap(const Boxes& box, const Colors& color) {
  const Floats one = splat(1.0F);
  const Floats sc = fused(box.root * static_cast<float>(kChromaWeight), color.root, one);
  const Floats scale = 0.999F / (sc * sc);
  const auto square = [&](Floats l, Floats a, Floats b) {
    return fused(fused(a, a, b * b), scale, l * l);
  };
  const Floats l = abs(color.l - box.middle[0]), a = abs(color.a - box.middle[1]);
  const Floats b = abs(color.b - box.middle[2]);
  return {square(max(l - box.half[0], Floats{}), max(a - box.half[1], Floats{}),
                 max(b - box.half[2], Floats{})),
          square(l, a, b)};
}

// Bit i is set if item `start` + i is one of `count`, and test(i) is true in its lane.
template <class Test>
inline std::uint32_t select_items(std::size_t start, std::size_t count, Test test) {
  const std::size_t size = min(kGroup, count - start);
  std::uint32_t bits = 0;
  for (std::size_t i = 0; i < size; i += kLanes) {
    bits |= true_lanes(test(start + i)) << i;
  }
  return bits & ~0U >> (kGroup - size);
}

// Writes each center's bound to `bounds`, and returns a center near the middle of the box.
inline std::size_t survey(const Boxes& box, const ColorPlanes& centers, float* bounds) {
  Floats closest = splat(kFar);
  Ints which{};
  for (std::size_t i = 0; i < centers.size; i += kLanes) {
    const Gap gaps = gap(box, load_colors(centers, i));
    store(bounds + i, gaps.bound);
    which = gaps.to_middle < closest ? lane_numbers() + static_cast<std::int32_t>(i) : which;
    closest = min(gaps.to_middle, closest);
  }
  const int lane = lowest_bit(true_lanes(closest == lowest(closest)) | 1U << (kLanes - 1));
  return static_cast<std::size_t>(Lanes<std::int32_t>(which).at[lane]);
}

void nearest(const ColorPlanes& points, const GroupBoxes& boxes, std::size_t first,
             std::size_t last, const ColorPlanes& centers, float* scratch, Label* labels,
             float* squares) {
  for (std::size_t group = first; group < last; ++group) {
    const std::size_t start = group * kGroup;
    // A likely center sets the distance that the others have to beat.
    const std::size_t likely =
        min(survey(splat_box(boxes, group), centers, scratch), centers.size - 1);
    Floats best[kVectors], worst{};
    Ints label[kVectors];
    const Colors guess = splat_color(centers, likely);
    for (std::size_t v = 0; v < kVectors; ++v) {
      best[v] = distance_squared<float>(guess, load_colors(points, start + v * kLanes));
      label[v] = splat(static_cast<Label>(likely));
      worst = max(worst, best[v]);
    }
    scratch[likely] = kFar;
    const float limit = highest(worst);
    for (std::size_t base = 0; base < centers.size; base += kGroup) {
      std::uint32_t rivals = select_items(
          base, centers.size, [&](std::size_t i) { return load(scratch + i) <= limit; });
      for (; rivals != 0; rivals &= rivals - 1) {
        const std::size_t rival = base + lowest_bit(rivals);
        const Colors center = splat_color(centers, rival);
        const Ints number = splat(static_cast<Label>(rival));
        for (std::size_t v = 0; v < kVectors; ++v) {
          const Floats square =
              distance_squared<float>(center, load_colors(points, start + v * kLanes));
          label[v] = square < best[v]    ? number
                     : square == best[v] ? min(number, label[v])
                                         : label[v];
          best[v] = min(square, best[v]);
        }
      }
    }
    for (std::size_t v = 0; v < kVectors; ++v) {
      store(labels + start + v * kLanes, label[v]);
      store(squares + start + v * kLanes, best[v]);
    }
  }
}

std::size_t cover(const ColorPlanes& points, const GroupBoxes& boxes, std::size_t seed, float reach,
                  float* keys, float* peaks) {
  const Colors center = splat_color(points, seed);
  const std::size_t groups = group_count(points);
  for (std::size_t base = 0; base < groups; base += kGroup) {
    std::uint32_t touched = select_items(base, groups, [&](std::size_t i) {
      const Boxes box = read_boxes(boxes, [i](const float* plane) { return load(plane + i); });
      return (load(peaks + i) > 0.0F ? gap(box, center).bound : splat(kFar)) < reach;
    });
    for (; touched != 0; touched &= touched - 1) {
      const std::size_t group = base + lowest_bit(touched);
      Floats peak{};
      for (std::size_t i = group * kGroup; i < (group + 1) * kGroup; i += kLanes) {
        const Floats square = distance_squared<float>(center, load_colors(points, i));
        const Floats key = square < reach ? Floats{} : load(keys + i);
        store(keys + i, key);
        peak = max(peak, key);
      }
      peaks[group] = highest(peak);
    }
  }
  Floats peak{};
  for (std::size_t i = 0; i < groups; i += kLanes) {
    peak = max(peak, load(peaks + i));
  }
  const float top = highest(peak);
  for (std::size_t i = 0;; i += kLanes) {
    if (const std::uint32_t found = true_lanes(load(peaks + i) == top)) {
      return i + lowest_bit(found);
    }
  }
}

// Writes the density at the points of one group.
inline void group_density(const ColorPlanes& points, const GroupBoxes& boxes, std::size_t group,
                          const ColorPlanes& centers, const float* weights, float radius,
                          float* values) {
  const Boxes box = splat_box(boxes, group);
  const std::size_t start = group * kGroup, size = min(kGroup, points.size - start);
  const float reach = 4 * radius * radius, inverse_radius = 1 / radius;
  for (std::size_t i = 0; i < kGroup; i += kLanes) {
    store(values + i, Floats{});
  }
  for (std::size_t base = 0; base < centers.size; base += kGroup) {
    const std::uint32_t near = select_items(base, centers.size, [&](std::size_t i) {
      return gap(box, load_colors(centers, i)).bound < reach;
    });
    for (std::uint32_t rest = near; rest != 0; rest &= rest - 1) {
      const std::size_t index = base + lowest_bit(rest);
      const Colors center = splat_color(centers, index);
      const Floats weight = splat(weights[index]);
      for (std::size_t i = 0; i < size; i += kLanes) {
        const Floats share = overlap(center, load_colors(points, start + i), inverse_radius);
        store(values + i, fused(share, weight, load(values + i)));
      }
    }
  }
}

void density(const ColorPlanes& points, const GroupBoxes& boxes, std::size_t first,
             std::size_t last, const ColorPlanes& centers, const float* weights, float radius,
             float* values) {
  for (std::size_t group = first; group < last; ++group) {
    group_density(points, boxes, group, centers, weights, radius,
                  values + (group - first) * kGroup);
  }
}

double correlate(const ColorPlanes& points, const GroupBoxes& boxes, std::size_t first,
                 std::size_t last, const float* point_weights, const ColorPlanes& centers,
                 const float* weights, float radius) {
  double total = 0;
  for (std::size_t group = first; group < last; ++group) {
    float values[kGroup];
    group_density(points, boxes, group, centers, weights, radius, values);
    Floats products{};
    for (std::size_t i = 0; i < kGroup; i += kLanes) {
      products = fused(load(values + i), load(point_weights + group * kGroup + i), products);
    }
    total += sum(products);
  }
  return total;
}

constexpr ProximityKernels kKernels = {prepare, nearest, cover, density, correlate};

}  // namespace

const ProximityKernels ProximityKernels::COLORHIST_LEVEL = kKernels;

}  // namespace colorhist::detail
