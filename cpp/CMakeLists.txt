set(sources
    src/backdrop/edges.cpp
    src/backdrop/mask.cpp
    src/backdrop/rim.cpp
    src/backdrop/separate.cpp
    src/base/parallel.cpp
    src/base/simd_level.cpp
    src/color/color.cpp
    src/color/color_set.cpp
    src/color/shades.cpp
    src/color/transform.cpp
    src/color/vocabulary.cpp
    src/color/words.cpp
    src/compare/compare.cpp
    src/compare/descriptors.cpp
    src/compare/embed.cpp
    src/compare/kmeans.cpp
    src/compare/merge.cpp
    src/compare/projection.cpp
    src/copies/align.cpp
    src/copies/colors.cpp
    src/copies/duplicates.cpp
    src/copies/groups.cpp
    src/copies/key_index.cpp
    src/copies/keys.cpp
    src/copies/links.cpp
    src/copies/search.cpp
    src/copies/verify.cpp
    src/descriptor/coarse.cpp
    src/descriptor/color_layout.cpp
    src/descriptor/condense.cpp
    src/descriptor/describe.cpp
    src/descriptor/facts.cpp
    src/descriptor/gist.cpp
    src/descriptor/look.cpp
    src/descriptor/look_colors.cpp
    src/descriptor/miniature.cpp
    src/descriptor/mix.cpp
    src/descriptor/monochrome.cpp
    src/descriptor/samples.cpp
    src/descriptor/subject.cpp
    src/descriptor/texture.cpp
    src/descriptor/thumbnail.cpp
    src/descriptor/trim.cpp
    src/descriptor/upgrade.cpp
    src/extract/binning.cpp
    src/extract/cells.cpp
    src/extract/clustering.cpp
    src/extract/counting.cpp
    src/extract/extract.cpp
    src/extract/labeler.cpp
    src/extract/literal.cpp
    src/extract/pixel_weigher.cpp
    src/extract/sliding_counts.cpp
    src/histogram/correlation.cpp
    src/histogram/histogram.cpp
    src/image/image.cpp
    src/image/pixel_reader.cpp
    src/palette/blends.cpp
    src/palette/candidates.cpp
    src/palette/color_traits.cpp
    src/palette/drawing.cpp
    src/palette/palette.cpp
    src/palette/uses.cpp
    src/search/by_colors.cpp
    src/search/by_example.cpp
    src/search/by_histogram.cpp
    src/search/color_condition.cpp
    src/search/color_gauge.cpp
    src/search/color_ranking.cpp
    src/search/color_scan.cpp
    src/search/containing.cpp
    src/search/expand.cpp
    src/search/funnel.cpp
    src/search/overview.cpp
    src/search/refine.cpp
    src/search/regions.cpp
    src/search/top_k.cpp
    src/store/checksums.cpp
    src/store/collection.cpp
    src/store/collection_file.cpp
    src/store/files.cpp
    src/subject/naming.cpp
    src/subject/samples.cpp
    src/subject/subject_colors.cpp
)

# Each of these is compiled once for every instruction set.
set(kernel_sources
    src/kernels/color.cpp
    src/kernels/contents.cpp
    src/kernels/copy_keys.cpp
    src/kernels/counts.cpp
    src/kernels/edges.cpp
    src/kernels/gauge.cpp
    src/kernels/labels.cpp
    src/kernels/looks.cpp
    src/kernels/luma.cpp
    src/kernels/mixes.cpp
    src/kernels/overlay.cpp
    src/kernels/pixels.cpp
    src/kernels/proximity.cpp
    src/kernels/regions.cpp
    src/kernels/scan.cpp
    src/kernels/shares.cpp
    src/kernels/steady_sums.cpp
    src/kernels/subject.cpp
    src/kernels/tables.cpp
    src/kernels/texture.cpp
    src/kernels/weights.cpp
    src/kernels/words.cpp
)

set(binding_sources
    bindings/arrays.cpp
    bindings/checksums.cpp
    bindings/collection.cpp
    bindings/color.cpp
    bindings/compare.cpp
    bindings/containing.cpp
    bindings/copies.cpp
    bindings/descriptor.cpp
    bindings/extract.cpp
    bindings/histogram.cpp
    bindings/module.cpp
    bindings/overview.cpp
    bindings/palette.cpp
    bindings/regions.cpp
    bindings/search.cpp
    bindings/segments.cpp
    bindings/subject.cpp
    bindings/transform.cpp
    bindings/upgrade.cpp
    bindings/words.cpp
)

include(cmake/flags.cmake)

add_library(colorhist STATIC ${sources})
add_library(colorhist::colorhist ALIAS colorhist)
colorhist_configure(colorhist)
target_include_directories(colorhist PRIVATE src)
target_include_directories(colorhist INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
find_package(Threads REQUIRED)
target_link_libraries(colorhist PUBLIC Threads::Threads)

function(colorhist_add_level level)
  add_library(colorhist_${level} OBJECT ${kernel_sources})
  colorhist_configure(colorhist_${level})
  target_include_directories(colorhist_${level} PRIVATE src)
  target_compile_definitions(colorhist_${level} PRIVATE COLORHIST_LEVEL=${level})
  target_compile_options(colorhist_${level} PRIVATE ${ARGN})
  # Unlike Clang, GCC interleaves independent chains of operations only when asked.
  target_compile_options(colorhist_${level} PRIVATE
                         "$<$<CXX_COMPILER_ID:GNU>:-fschedule-insns;-fsched-pressure>")
  target_sources(colorhist PRIVATE $<TARGET_OBJECTS:colorhist_${level}>)
endfunction()

# These order their loops by hand, and that interleaving would only make them run out of registers.
set_source_files_properties(src/kernels/color.cpp src/kernels/counts.cpp src/kernels/looks.cpp
                            src/kernels/pixels.cpp
                            PROPERTIES COMPILE_OPTIONS "$<$<CXX_COMPILER_ID:GNU>:-fno-schedule-insns>")

colorhist_add_level(baseline)
if(COLORHIST_BASELINE_LANES)
  target_compile_definitions(colorhist_baseline PRIVATE COLORHIST_LANES=${COLORHIST_BASELINE_LANES})
endif()

# Asking the compiler, not CMAKE_SYSTEM_PROCESSOR, stays right when cross-compiling on macOS.
include(CheckCXXSourceCompiles)
check_cxx_source_compiles("
  #if !defined(__x86_64__)
  #error
  #endif
  int main() {}" COLORHIST_X86_LEVELS)
if(COLORHIST_X86_LEVELS)
  set(avx2 -mavx2 -mfma -mbmi -mbmi2)
  colorhist_add_level(avx2 ${avx2})
  colorhist_add_level(avx512 ${avx2} -mavx512f -mavx512bw -mavx512dq -mavx512vl)
  target_compile_definitions(colorhist PRIVATE COLORHIST_X86_LEVELS)
  if(COLORHIST_BASELINE_LANES EQUAL 16)
    # With SSE2 alone, the kernels would avoid the byte shuffles that they use under AVX-512.
    target_compile_options(colorhist_baseline PRIVATE -mavx2)
  endif()
endif()

if(COLORHIST_PYTHON)
  if(NOT CMAKE_CROSSCOMPILING)
    set(interpreter Interpreter)
  endif()
  find_package(Python 3.11 REQUIRED COMPONENTS ${interpreter} Development.Module)
  find_package(pybind11 CONFIG REQUIRED)
  pybind11_add_module(_core NO_EXTRAS ${binding_sources})
  colorhist_configure(_core)
  target_link_libraries(_core PRIVATE colorhist)
  # Nearly all the time to compile a binding goes to pybind11 itself, so they share one unit.
  set_target_properties(_core PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  if(MSVC)
    target_compile_options(_core PRIVATE /bigobj)
  endif()
  if(SKBUILD)
    install(TARGETS _core DESTINATION colorhist)
  endif()
endif()

if(COLORHIST_INSTALL)
  include(cmake/install.cmake)
endif()

if(COLORHIST_TESTS)
  add_subdirectory(tests)
endif()
