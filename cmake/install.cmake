include(CMakePackageConfigHelpers)

set_target_properties(topocoll_pmpi PROPERTIES EXPORT_NAME pmpi)
add_library(topocoll::topocoll ALIAS topocoll)
add_library(topocoll::pmpi ALIAS topocoll_pmpi)

install(TARGETS topocoll topocoll_pmpi EXPORT topocoll LIBRARY DESTINATION lib ARCHIVE DESTINATION lib)
install(TARGETS topocoll_cli RUNTIME DESTINATION bin)
install(DIRECTORY include/topocoll DESTINATION include)

if(TOPOCOLL_SIMGRID)
  # Static libraries bring no dependencies of their own. Hidden symbols keep each rank's variables its own.
  string(JOIN " " pmpi_link_flags -Wl,--whole-archive -ltopocoll_pmpi -Wl,--no-whole-archive -ltopocoll
    -Wl,--exclude-libs,libtopocoll_pmpi.a:libtopocoll.a ${hwloc_LDFLAGS} ${highway_LDFLAGS} ${toml_LDFLAGS}
    -lfmt -lyaml-cpp)
else()
  set(pmpi_link_flags "-Wl,-rpath,\${libdir} -Wl,--push-state,--no-as-needed,-ltopocoll_pmpi,--pop-state")
  install(EXPORT topocoll NAMESPACE topocoll:: FILE topocoll-targets.cmake DESTINATION lib/cmake/topocoll)
  configure_file(cmake/topocoll-config.cmake.in topocoll-config.cmake @ONLY)
  write_basic_package_version_file(topocoll-config-version.cmake COMPATIBILITY SameMinorVersion)
  install(FILES ${PROJECT_BINARY_DIR}/topocoll-config.cmake ${PROJECT_BINARY_DIR}/topocoll-config-version.cmake
          DESTINATION lib/cmake/topocoll)
endif()

configure_file(cmake/topocoll-pmpi.pc.in topocoll-pmpi.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/topocoll-pmpi.pc DESTINATION lib/pkgconfig)
