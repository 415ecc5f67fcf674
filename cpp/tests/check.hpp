// A few macros in place of a test framework, so that the tests build with nothing but a compiler,
// cross compilers included. Every TEST runs once at each SIMD level.
#pragma once

#include <cmath>
#include <stdexcept>
#include <string>
#include <vector>

namespace check {

struct Test {
  const char* name;
  void (*run)();
};

inline std::vector<Test>& tests() {
  static std::vector<Test> all;
  return all;
}

// NOLINTNEXTLINE(bugprone-exception-escape): it runs before main, where nothing could catch.
inline bool add(Test test) noexcept {
  tests().push_back(test);
  return true;
}

inline void that(bool passed, const std::string& what, const char* file, int line) {
  if (!passed) {
    throw std::runtime_error(std::string(file) + ":" + std::to_string(line) + ": " + what);
  }
}

inline void within(double value, double expected, double tolerance, const char* file, int line) {
  if (!(std::abs(value - expected) <= tolerance)) {
    that(false, std::to_string(value) + " is not " + std::to_string(expected), file, line);
  }
}

template <class Run>
bool refuses(Run run, const char* word) {
  try {
    run();
  } catch (const std::invalid_argument& error) {
    return std::string(error.what()).find(word) != std::string::npos;
  }
  return false;
}

}  // namespace check

#define TEST(name)                                            \
  static void name();                                         \
  static const bool name##_added = check::add({#name, name}); \
  static void name()

#define CHECK(...) check::that((__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)
#define CHECK_NEAR(...) check::within(__VA_ARGS__, __FILE__, __LINE__)

/// The statement must throw std::invalid_argument with `word` in its message.
#define CHECK_REFUSED(word, ...) CHECK(check::refuses([&] { __VA_ARGS__; }, word))
