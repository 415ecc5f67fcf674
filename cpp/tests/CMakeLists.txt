add_executable(colorhist_tests
    checksums.cpp
    collection.cpp
    color.cpp
    compare.cpp
    contents.cpp
    copies.cpp
    extract.cpp
    main.cpp
    palette.cpp
    search.cpp
    subject.cpp
    transform.cpp
)
colorhist_configure(colorhist_tests)
target_link_libraries(colorhist_tests PRIVATE colorhist::colorhist)
add_test(NAME colorhist_tests COMMAND colorhist_tests)
