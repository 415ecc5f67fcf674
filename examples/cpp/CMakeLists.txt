cmake_minimum_required(VERSION 3.21)
project(flags LANGUAGES CXX)

set(COLORHIST_SOURCE "" CACHE PATH "A checkout of colorhist to build, in place of an installed one")
if(COLORHIST_SOURCE)
  add_subdirectory(${COLORHIST_SOURCE} colorhist)
else()
  find_package(colorhist 0.1 REQUIRED)
endif()

add_executable(flags flags.cpp)
target_link_libraries(flags PRIVATE colorhist::colorhist)
