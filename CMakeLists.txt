cmake_minimum_required(VERSION 3.21)
project(colorhist VERSION 0.1.0 LANGUAGES CXX)

option(COLORHIST_PYTHON "Build the Python extension module" OFF)
option(COLORHIST_TESTS "Build the C++ tests" OFF)
option(COLORHIST_WERROR "Treat warnings as errors" OFF)
set(COLORHIST_BASELINE_LANES "" CACHE STRING
    "For testing: 1 runs the baseline kernels as MSVC does, 16 at the width of AVX-512")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
if(COLORHIST_TESTS)
  enable_testing()
endif()

add_subdirectory(cpp)
