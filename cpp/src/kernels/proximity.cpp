#include "kernels/proximity.hpp"

#include "kernels/cie94.hpp"
#include "kernels/simd/vectors.hpp"

namespace colorhist::detail {
namespace {

constexpr float kFar = 1e30F;
constexpr std::size_t kVectors = kGroup / kLanes;

std::size_t group_count(const ColorPlanes& points) { return (points.size + kGroup - 1) / kGroup; }

void prepare(const ColorPlanes& points, const GroupBoxes& boxes) {
  float* const planes[] = {points.l, points.a, points.b, points.chroma};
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
    for (int axis = 0; axis < 4; ++axis) {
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
  Floats middle[4], half[4], root;
};

template <class Read>
inline Boxes read_boxes(const GroupBoxes& from, Read read) {
  return {{read(from.middle[0]), read(from.middle[1]), read(from.middle[2]), read(from.middle[3])},
          {read(from.half[0]), read(from.half[1]), read(from.half[2]), read(from.half[3])},
          read(from.root)};
}

inline Boxes splat_box(const GroupBoxes& from, std::size_t group) {
  return read_boxes(from, [group](const float* plane) { return splat(plane[group]); });
}

inline Boxes load_boxes(const GroupBoxes& from, std::size_t first) {
  return read_boxes(from, [first](const float* plane) { return load(plane + first); });
}

struct Gap {
  Floats bound;      // No point of the box has a smaller squared distance.
  Floats to_middle;  // Roughly the squared distance to the middle of the box.
};

inline Gap gap(const Boxes& box, const Colors& color) {
  const Floats one = splat(1.0F);
  const Floats sc = fused(box.root * static_cast<float>(kChromaWeight), color.root, one);
  const Floats sh = fused(box.root * static_cast<float>(kHueWeight), color.root, one);
  const Floats chroma_scale = 0.999F / (sc * sc), hue_scale = 0.999F / (sh * sh);
  const auto square = [&](Floats l, Floats a, Floats b, Floats chroma) {
    const Floats across = fused(a, a, b * b), outward = min(chroma * chroma, across);
    return fused(outward, chroma_scale, fused(across - outward, hue_scale, l * l));
  };
  const Floats l = abs(color.l - box.middle[0]), a = abs(color.a - box.middle[1]);
  const Floats b = abs(color.b - box.middle[2]), chroma = abs(color.chroma - box.middle[3]);
  return {square(max(l - box.half[0], Floats{}), max(a - box.half[1], Floats{}),
                 max(b - box.half[2], Floats{}), chroma + box.half[3]),
          square(l, a, b, chroma)};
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
inline std::size_t bound_centers(const Boxes& box, const ColorPlanes& centers, float* bounds) {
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

// Lists the centers `base` + i for the bits i of `chosen`, and writes the squared distances from
// each to the first `vectors` vectors of points at `start`. What is done with those is left to a
// second loop: in one, the chain of dependent operations is too long for the CPU to overlap.
template <bool Fused>
inline std::size_t measure(const ColorPlanes& points, std::size_t start, std::size_t vectors,
                           const ColorPlanes& centers, std::size_t base, std::uint32_t chosen,
                           std::int32_t* listed, Floats (*squares)[kVectors]) {
  std::size_t count = 0;
  for (; chosen != 0; chosen &= chosen - 1, ++count) {
    listed[count] = lowest_bit(chosen);
    const Colors center = splat_color(centers, base + listed[count]);
    COLORHIST_UNROLL
    for (std::size_t v = 0; v < vectors; ++v) {
      squares[count][v] =
          distance_squared<float, Fused>(center, load_colors(points, start + v * kLanes));
    }
  }
  return count;
}

// As integers, distances keep their order. With a center's place in its batch for the lowest bits,
// one minimum finds both the distance, to 4 parts in a million, and the first center that has it.
constexpr std::int32_t kPlaceBits = kGroup - 1;

void nearest(const ColorPlanes& points, const GroupBoxes& boxes, std::size_t first,
             std::size_t last, const ColorPlanes& centers, float* scratch, Label* labels,
             float* squares) {
  for (std::size_t group = first; group < last; ++group) {
    const std::size_t start = group * kGroup;
    // A likely center sets the distance that the others have to beat.
    const std::size_t likely =
        min(bound_centers(splat_box(boxes, group), centers, scratch), centers.size - 1);
    const Colors guess = splat_color(centers, likely);
    Floats worst{};
    for (std::size_t i = start; i < start + kGroup; i += kLanes) {
      worst = max(worst, distance_squared<float, true>(guess, load_colors(points, i)));
    }
    const float limit = highest(worst) * 1.001F;

    Ints best[kVectors], label[kVectors] = {};
    for (Ints& distance : best) {
      distance = splat(INT32_MAX & ~kPlaceBits);
    }
    for (std::size_t base = 0; base < centers.size; base += kGroup) {
      const std::uint32_t rivals = select_items(
          base, centers.size, [&](std::size_t i) { return load(scratch + i) <= limit; });
      if (rivals == 0) {
        continue;
      }
      std::int32_t listed[kGroup];
      Floats measured[kGroup][kVectors];
      const std::size_t count =
          measure<false>(points, start, kVectors, centers, base, rivals, listed, measured);
      Ints keys[kVectors];
      std::memcpy(keys, best, sizeof keys);
      for (std::size_t k = 0; k < count; ++k) {
        for (std::size_t v = 0; v < kVectors; ++v) {
          keys[v] = min(keys[v], (bits_as<Ints>(measured[k][v]) & ~kPlaceBits) | listed[k]);
        }
      }
      for (std::size_t v = 0; v < kVectors; ++v) {
        label[v] = keys[v] < best[v] ? (keys[v] & kPlaceBits) + static_cast<Label>(base) : label[v];
        best[v] = keys[v] & ~kPlaceBits;
      }
    }
    std::memcpy(labels + start, label, sizeof label);
    std::memcpy(squares + start, best, sizeof best);
  }
}

void cover(const ColorPlanes& points, const GroupBoxes& boxes, const ColorPlanes& centers,
           std::size_t index, float reach, float* keys, float* peaks) {
  const Colors center = splat_color(centers, index);
  const std::size_t groups = group_count(points);
  for (std::size_t base = 0; base < groups; base += kGroup) {
    std::uint32_t touched = select_items(base, groups, [&](std::size_t i) {
      return (load(peaks + i) > 0.0F ? gap(load_boxes(boxes, i), center).bound : splat(kFar)) <
             reach;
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
}

std::size_t largest(const float* values, std::size_t count) {
  Floats peak = load(values);
  for (std::size_t i = kLanes; i < count; i += kLanes) {
    peak = max(peak, load(values + i));
  }
  const float top = highest(peak);
  for (std::size_t i = 0;; i += kLanes) {
    if (const std::uint32_t found = true_lanes(load(values + i) == top)) {
      return i + lowest_bit(found);
    }
  }
}

inline Floats add_overlap(Floats square, float radius, float weight, Floats sum) {
  return fused(overlap_at(square, 1 / radius), splat(weight), sum);
}

// The correlation of the first `Vectors` vectors of points of one group with all the centers.
template <std::size_t Vectors>
float correlate_group(const ColorPlanes& points, const GroupBoxes& boxes, std::size_t group,
                      const float* point_weights, const ColorPlanes& centers, const float* weights,
                      float radius) {
  const Boxes box = splat_box(boxes, group);
  Floats sums[Vectors] = {};
  for (std::size_t base = 0; base < centers.size; base += kGroup) {
    // The box around a whole histogram rules out too little to pay for the test.
    const std::uint32_t near = select_items(base, centers.size, [&](std::size_t i) {
      const Floats bound =
          points.size <= kGroup ? Floats{} : gap(box, load_colors(centers, i)).bound;
      return bound < 4 * radius * radius;
    });
    std::int32_t listed[kGroup];
    Floats measured[kGroup][kVectors];
    const std::size_t count =
        measure<true>(points, group * kGroup, Vectors, centers, base, near, listed, measured);
    for (std::size_t k = 0; k < count; ++k) {
      for (std::size_t v = 0; v < Vectors; ++v) {
        sums[v] = add_overlap(measured[k][v], radius, weights[base + listed[k]], sums[v]);
      }
    }
  }
  Floats products{};
  for (std::size_t v = 0; v < Vectors; ++v) {
    products = fused(sums[v], load(point_weights + group * kGroup + v * kLanes), products);
  }
  return sum(products);
}

// A center and a group that it may reach.
struct Visit {
  std::uint8_t center, group;
};

// The square roots of one visit run beside the divisions of a later one, so that neither waits.
void add_density(const ColorPlanes& all, std::size_t start, const ColorPlanes& bins,
                 std::size_t first_center, const float* weights, float radius, const Visit* visits,
                 std::size_t count, float* values) {
  constexpr std::size_t kLag = 2, kRing = 2 * kLag;
  const ColorPlanes points = all, centers = bins;
  Floats squares[kRing][kVectors] = {};
  for (std::size_t i = 0; i < count + kLag; ++i) {
    const Visit now = visits[min(i, count - 1)], before = visits[max(i, kLag) - kLag];
    const Colors center = splat_color(centers, first_center + now.center);
    const float weight = i < kLag ? 0 : weights[first_center + before.center];
    COLORHIST_UNROLL
    for (std::size_t v = 0; v < kVectors; ++v) {
      const Colors colors = load_colors(points, start + now.group * kGroup + v * kLanes);
      squares[i % kRing][v] = distance_squared<float, true>(center, colors);
      float* at = values + before.group * kGroup + v * kLanes;
      store(at, add_overlap(squares[(i + kLag) % kRing][v], radius, weight, load(at)));
    }
  }
}

void density(const ColorPlanes& points, const GroupBoxes& boxes, std::size_t first,
             std::size_t last, const ColorPlanes& centers, const float* weights, float radius,
             float* values) {
  std::memset(values, 0, (last - first) * kGroup * sizeof(float));
  for (std::size_t base = first; base < last; base += kGroup) {
    for (std::size_t start = 0; start < centers.size; start += kGroup) {
      const std::size_t size = min(kGroup, centers.size - start);
      std::uint32_t touched[kGroup];
      for (std::size_t k = 0; k < size; ++k) {
        const Colors center = splat_color(centers, start + k);
        touched[k] = select_items(base, last, [&](std::size_t i) {
          return gap(load_boxes(boxes, i), center).bound < 4 * radius * radius;
        });
      }
      Visit visits[kGroup * kGroup];
      std::size_t count = 0;
      for (std::size_t k = 0; k < size; ++k) {
        for (std::uint32_t rest = touched[k]; rest != 0; rest &= rest - 1) {
          visits[count++] = {static_cast<std::uint8_t>(k),
                             static_cast<std::uint8_t>(lowest_bit(rest))};
        }
      }
      if (count > 0) {
        add_density(points, base * kGroup, centers, start, weights, radius, visits, count,
                    values + (base - first) * kGroup);
      }
    }
  }
}

double correlate(const ColorPlanes& points, const GroupBoxes& boxes, std::size_t first,
                 std::size_t last, const float* point_weights, const ColorPlanes& centers,
                 const float* weights, float radius) {
  double total = 0;
  for (std::size_t group = first; group < last; ++group) {
    // A small histogram fills only part of its group.
    const std::size_t size = points.size - group * kGroup;
    constexpr std::size_t kThreeQuarters = (3 * kVectors + 3) / 4;
    const auto run = size <= kGroup / 2                ? correlate_group<kVectors / 2>
                     : size <= kThreeQuarters * kLanes ? correlate_group<kThreeQuarters>
                                                       : correlate_group<kVectors>;
    total += run(points, boxes, group, point_weights, centers, weights, radius);
  }
  return total;
}

constexpr ProximityKernels kKernels = {prepare, nearest, cover, largest, density, correlate};

}  // namespace

const ProximityKernels ProximityKernels::COLORHIST_LEVEL = kKernels;

}  // namespace colorhist::detail
