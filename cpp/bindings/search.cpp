#include <cstddef>
#include <cstring>
#include <stdexcept>
#include <string>
#include <string_view>

#include "colorhist/embed.hpp"
#include "segments.hpp"

namespace colorhist::bindings {
namespace {

// Calls visit(name, member of Descriptor, member of Segment) for each column.
template <class Visit>
void each_column(Visit visit) {
  visit("sketch", &Descriptor::sketch, &Segment::sketches);
  visit("look", &Descriptor::look, &Segment::looks);
  visit("mix", &Descriptor::mix, &Segment::mixes);
  visit("words", &Descriptor::words, &Segment::words);
  visit("tones", &Descriptor::tones, &Segment::tones);
  visit("bins", &Descriptor::bins, &Segment::bins);
  visit("windows", &Descriptor::windows, &Segment::windows);
}

template <class Part>
const Part* column_data(const py::array& array, const char* name, std::size_t rows) {
  if (!py::isinstance<py::array_t<std::uint8_t, py::array::c_style>>(array) || array.ndim() != 2 ||
      static_cast<std::size_t>(array.shape(0)) != rows || array.shape(1) != sizeof(Part) ||
      (rows > 0 && reinterpret_cast<std::uintptr_t>(array.data()) % alignof(Part) != 0)) {
    throw std::invalid_argument(std::string("column ") + name +
                                " must be contiguous, aligned uint8 of shape (" +
                                std::to_string(rows) + ", " + std::to_string(sizeof(Part)) + ")");
  }
  return static_cast<const Part*>(array.data());
}

// A pickle holds the columns' bytes one after the other, without the padding between them.
py::bytes to_bytes(const Descriptor& descriptor) {
  std::string bytes;
  each_column([&](const char*, auto part, auto) {
    bytes.append(reinterpret_cast<const char*>(&(descriptor.*part)), sizeof(descriptor.*part));
  });
  return bytes;
}

Descriptor from_bytes(const py::bytes& data) {
  Descriptor descriptor{};
  const std::string_view bytes = data;
  std::size_t used = 0;
  each_column([&](const char*, auto part, auto) {
    if (used + sizeof(descriptor.*part) <= bytes.size()) {
      std::memcpy(&(descriptor.*part), &bytes[used], sizeof(descriptor.*part));
    }
    used += sizeof(descriptor.*part);
  });
  if (used != bytes.size()) {
    throw std::invalid_argument("a descriptor has " + std::to_string(used) + " bytes");
  }
  return descriptor;
}

template <class Query>
auto searcher(std::vector<Match> (*find)(const std::vector<Segment>&, const Query&,
                                         const SearchOptions&, const Execution&)) {
  return [find](const Segments& segments, const Query& query, std::size_t k, double min_score,
                bool exact, int threads) {
    return to_tuple(without_gil(threads, [&](const Execution& execution) {
      return find(segments.views(), query, {k, min_score, exact}, execution);
    }));
  };
}

}  // namespace

Segments::Segments(const std::vector<py::dict>& segments,
                   const std::vector<std::optional<py::array>>& allowed) {
  if (allowed.size() != segments.size()) {
    throw std::invalid_argument("allowed must have an entry for each segment");
  }
  for (std::size_t i = 0; i < segments.size(); ++i) {
    Segment& view = views_.emplace_back();
    view.size = py::len(segments[i]["sketch"]);
    each_column([&](const char* name, auto part, auto column) {
      using Part = std::remove_reference_t<decltype(std::declval<Descriptor&>().*part)>;
      view.*column = column_data<Part>(arrays_.emplace_back(segments[i][name]), name, view.size);
    });
    if (segments[i].contains("blocks")) {
      view.blocks = blocks_.emplace_back(segments[i]["blocks"]).cast<const CheckedBlocks*>();
    }
    if (const std::optional<py::array>& rows = allowed[i]) {
      const py::array& mask = arrays_.emplace_back(Dense<bool>(*rows));
      if (mask.ndim() != 1 || static_cast<std::size_t>(mask.size()) != view.size) {
        throw std::invalid_argument("allowed must have a value for each row");
      }
      view.allowed = static_cast<const std::uint8_t*>(mask.data());
    }
  }
}

py::tuple to_tuple(const std::vector<Match>& matches) {
  std::vector<py::ssize_t> segments, rows;
  std::vector<double> scores;
  for (const Match& match : matches) {
    segments.push_back(static_cast<py::ssize_t>(match.segment));
    rows.push_back(static_cast<py::ssize_t>(match.row));
    scores.push_back(match.score);
  }
  return py::make_tuple(to_array(segments), to_array(rows), to_array(scores));
}

void bind_search(py::module_& module) {
  py::dict columns;
  each_column(
      [&](const char* name, auto part, auto) { columns[name] = sizeof(Descriptor{}.*part); });
  module.attr("DESCRIPTOR_COLUMNS") = columns;
  module.attr("DESCRIPTOR_VERSION") = kDescriptorVersion;
  module.attr("WORKING_PIXELS") = kWorkingPixels;

  py::class_<Descriptor>(module, "Descriptor")
      .def(py::init(&from_bytes))
      .def("to_bytes", &to_bytes)
      .def("histogram", [](const Descriptor& self) { return to_histogram(self.mix); });

  module.def("describe",
             [](const py::array& image, const std::optional<py::array>& mask, int threads) {
               const ImageView view = view_of(image, "image");
               const std::optional<ImageView> mask_view = view_of(mask, "mask");
               return without_gil(threads, [&](const Execution& execution) {
                 return describe(view, mask_view, execution);
               });
             });

  module.def("describe_query", [](const py::array& image, int threads) {
    const ImageView view = view_of(image, "image");
    return without_gil(threads,
                       [&](const Execution& execution) { return describe_query(view, execution); });
  });

  module.def("descriptor_similarity",
             py::overload_cast<const Descriptor&, const Descriptor&>(&similarity));

  module.def("descriptor_distances",
             [](const std::vector<Descriptor>& rows,
                const std::optional<std::vector<Descriptor>>& others, int threads) {
               const std::vector<Descriptor>& targets = others ? *others : rows;
               py::array_t<double> result({rows.size(), targets.size()});
               double* out = result.mutable_data();
               without_gil(threads, [&](const Execution& execution) {
                 pairwise_distances(rows, targets, out, execution);
               });
               return result;
             });

  module.def("descriptor_kmeans", [](const std::vector<Descriptor>& descriptors, int k,
                                     std::uint64_t seed, int max_iterations, int threads) {
    const Clusters<Descriptor> clusters = without_gil(threads, [&](const Execution& execution) {
      return kmeans(descriptors, k, {seed, max_iterations}, execution);
    });
    return py::make_tuple(to_array(clusters.labels), clusters.centroids, clusters.iterations);
  });

  py::class_<Segments>(module, "Segments")
      .def(py::init<const std::vector<py::dict>&, const std::vector<std::optional<py::array>>&>());
  module.def("search_like", searcher<Descriptor>(&search));
  module.def("search_expanded", searcher<Descriptor>(&search_expanded));
  module.def("search_mix", searcher<Histogram>(&search));

  module.def("embed", [](const std::vector<Histogram>& histograms, int dimensions, int threads) {
    py::array_t<float> result({histograms.size(), static_cast<std::size_t>(dimensions)});
    float* out = result.mutable_data();
    without_gil(threads,
                [&](const Execution& execution) { embed(histograms, dimensions, out, execution); });
    return result;
  });
}

}  // namespace colorhist::bindings
