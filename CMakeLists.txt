cmake_minimum_required(VERSION 3.21)

# The version is written once, in the Python package.
file(STRINGS python/colorhist/__init__.py version REGEX "^__version__ = ")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version}")
project(colorhist VERSION ${version} LANGUAGES CXX)

option(COLORHIST_PYTHON "Build the Python extension module" OFF)
option(COLORHIST_TESTS "Build the C++ tests" ${PROJECT_IS_TOP_LEVEL})
option(COLORHIST_INSTALL "Install the C++ library, headers and package" ${PROJECT_IS_TOP_LEVEL})
option(COLORHIST_FUZZ "Build the libFuzzer targets, with Clang" OFF)
option(COLORHIST_WERROR "Treat warnings as errors" "$ENV{COLORHIST_WERROR}")
set(COLORHIST_BASELINE_LANES "" CACHE STRING
    "For testing: 1 runs the baseline kernels as MSVC does, 16 at the width of AVX-512")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
if(COLORHIST_TESTS)
  enable_testing()
endif()

add_subdirectory(cpp)
if(COLORHIST_FUZZ)
  add_subdirectory(fuzz)
endif()
