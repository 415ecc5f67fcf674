#include "colorhist/upgrade.hpp"

#include <cstdint>
#include <cstring>

#include "bindings.hpp"

namespace colorhist::bindings {

void bind_upgrade(py::module_& module) {
  module.def(
      "upgrade_descriptors",
      [](int version, const Dense<std::uint8_t>& rows, int threads) {
        const auto count = static_cast<std::size_t>(rows.shape(0));
        const auto size = static_cast<std::size_t>(rows.shape(1));
        const std::uint8_t* bytes = rows.data();
        const std::vector<Descriptor> upgraded = without_gil(threads, [&](const Execution& run) {
          return from_bytes(version, bytes, size, count, run);
        });
        py::dict columns;
        const Descriptor blank{};
        each_column(
            [&](const char* name, const auto& part) {
              const auto offset =
                  reinterpret_cast<const char*>(&part) - reinterpret_cast<const char*>(&blank);
              Dense<std::uint8_t> column({count, sizeof part});
              for (std::size_t row = 0; row < count; ++row) {
                std::memcpy(column.mutable_data() + row * sizeof part,
                            reinterpret_cast<const char*>(&upgraded[row]) + offset, sizeof part);
              }
              columns[name] = column;
            },
            blank);
        return columns;
      },
      "version"_a, "rows"_a, "threads"_a);
}

}  // namespace colorhist::bindings
