# How every target of ours is compiled. Only the need for C++17 reaches those who link to it.
function(colorhist_configure target)
  target_compile_features(${target} PUBLIC cxx_std_17)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/cpp/include)
  # Link-time optimization could move AVX code across the boundaries between the levels.
  set_target_properties(${target} PROPERTIES
      CXX_EXTENSIONS OFF
      CXX_VISIBILITY_PRESET hidden
      INTERPROCEDURAL_OPTIMIZATION OFF
      POSITION_INDEPENDENT_CODE ON
      UNITY_BUILD OFF)

  # Clustering amplifies rounding, so no compiler may reorder arithmetic or fuse a multiply and an
  # add on its own. Some loops are vectorized only at -O3, so every build but Debug gets it, even
  # inside a project that sets no build type.
  if(MSVC)
    set(flags /W3 /utf-8 $<$<BOOL:${COLORHIST_WERROR}>:/WX>)
    if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
      list(APPEND flags /clang:-fno-fast-math /clang:-ffp-contract=off
                        $<$<NOT:$<CONFIG:Debug>>:/clang:-O3>)
    else()
      list(APPEND flags /fp:precise)
    endif()
    target_compile_definitions(${target} PRIVATE _CRT_SECURE_NO_WARNINGS)
  else()
    set(flags -Wall -Wextra -Wshadow -Wno-psabi $<$<BOOL:${COLORHIST_WERROR}>:-Werror>
              -fno-fast-math -ffp-contract=off -fno-math-errno -fno-trapping-math $<$<NOT:$<CONFIG:Debug>>:-O3>)
  endif()
  target_compile_options(${target} PRIVATE ${flags})
endfunction()
