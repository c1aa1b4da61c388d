set(debian_prefix /opt/topocoll/${TOPOCOLL_MPI_NAME})
foreach(file modulefile generators.cmake debian/postinst debian/prerm)
  configure_file(${file}.in ${file} @ONLY)
endforeach()

install(FILES ${CMAKE_CURRENT_BINARY_DIR}/modulefile DESTINATION share/modulefiles/topocoll
        RENAME ${PROJECT_VERSION}-${TOPOCOLL_MPI_NAME})
install(FILES topocoll.1 DESTINATION share/man/man1)
install(FILES ../README.md ../CHANGELOG.md DESTINATION share/doc/topocoll)
install(DIRECTORY ../docs ../examples DESTINATION share/doc/topocoll)

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_BINARY_DIR}/generators.cmake)
set(CPACK_PACKAGE_NAME topocoll-${TOPOCOLL_MPI_NAME})
set(CPACK_PACKAGE_FILE_NAME ${CPACK_PACKAGE_NAME}-${PROJECT_VERSION}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The topocoll project")
set(CPACK_PACKAGE_DESCRIPTION "Runs the collectives of MPI programs with algorithms that suit the machine.")

# The GPU modules are a package of their own, or everybody would need NVIDIA's libraries.
set(CPACK_DEB_COMPONENT_INSTALL ON)
get_cmake_property(CPACK_COMPONENTS_ALL COMPONENTS) # or CPack would ignore a lone component and its settings
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_MAIN_PACKAGE_NAME ${CPACK_PACKAGE_NAME})
set(CPACK_DEBIAN_MAIN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_MAIN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_BINARY_DIR}/debian/postinst
                                            ${CMAKE_CURRENT_BINARY_DIR}/debian/prerm)
set(CPACK_DEBIAN_GPU_PACKAGE_DEPENDS "${CPACK_PACKAGE_NAME} (= ${PROJECT_VERSION})")
include(CPack)
