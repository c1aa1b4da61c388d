foreach(name moved_installation archive debian_package module_file manual)
  topocoll_job_test(install.${name} scenario ${name} ${MPI_CXX_COMPILER} ${TOPOCOLL_MPI_NAME})
endforeach()

# These do not depend on the MPI, and take long.
if(TOPOCOLL_UNIT_TESTS)
  topocoll_job_test(install.batch_script scenario batch_script)
  topocoll_job_test(install.fetched scenario fetched ${MPI_CXX_COMPILER})
  set_tests_properties(install.fetched PROPERTIES TIMEOUT 600)
endif()
