cmake_minimum_required(VERSION 3.21)
project(colorhist_bench LANGUAGES CXX)

add_subdirectory(.. colorhist)
add_executable(native native.cpp)
target_link_libraries(native PRIVATE colorhist::colorhist)
