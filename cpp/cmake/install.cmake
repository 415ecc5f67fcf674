# What find_package(colorhist) needs. All paths in it are relative, so the prefix can be moved.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/colorhist)

install(TARGETS colorhist EXPORT colorhist-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/colorhist TYPE INCLUDE)
install(EXPORT colorhist-targets NAMESPACE colorhist:: DESTINATION ${package_dir})

write_basic_package_version_file(colorhist-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/colorhist-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/colorhist-config-version.cmake
        DESTINATION ${package_dir})
