#include <cstdio>
#include <cstring>
#include <exception>

#include "check.hpp"
#include "colorhist/execution.hpp"

// With an argument, runs only the tests whose names contain it.
int main(int argc, char** argv) {
  int passed = 0, failed = 0;
  for (const std::string_view level : colorhist::simd_levels()) {
    const std::string name(level);
    std::printf("level %s\n", name.c_str());
    for (const check::Test& test : check::tests()) {
      if (argc > 1 && std::strstr(test.name, argv[1]) == nullptr) {
        continue;
      }
      try {
        colorhist::set_simd_level(level);
        test.run();
        ++passed;
      } catch (const std::exception& error) {
        std::printf("FAILED %s at %s: %s\n", test.name, name.c_str(), error.what());
        ++failed;
      }
    }
  }
  std::printf("%d passed, %d failed\n", passed, failed);
  return failed == 0 && passed > 0 ? 0 : 1;
}
