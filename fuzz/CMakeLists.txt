# Instrument the whole build through CMAKE_CXX_FLAGS, as .ci/run does.
foreach(name collection descriptor searches)
  add_executable(fuzz_${name} ${name}.cpp)
  colorhist_configure(fuzz_${name})
  target_link_libraries(fuzz_${name} PRIVATE colorhist::colorhist)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer -static-libsan)
endforeach()
