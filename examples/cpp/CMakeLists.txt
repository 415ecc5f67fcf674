cmake_minimum_required(VERSION 3.21)
project(photos LANGUAGES CXX)

set(COLORHIST_SOURCE "" CACHE PATH "A checkout of colorhist to build, in place of an installed one")
if(COLORHIST_SOURCE)
  add_subdirectory(${COLORHIST_SOURCE} colorhist)
else()
  find_package(colorhist 0.2 REQUIRED)
endif()

# In Debian it is libstb-dev, and in vcpkg stb.
find_path(STB_FOLDER stb_image.h PATH_SUFFIXES stb REQUIRED)

add_executable(photos photos.cpp)
target_include_directories(photos SYSTEM PRIVATE ${STB_FOLDER})
target_link_libraries(photos PRIVATE colorhist::colorhist)
