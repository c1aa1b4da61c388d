foreach(name moved_installation archive debian_package module_file manual)
  topocoll_job_test(install.${name} scenario ${name} ${MPI_CXX_COMPILER} ${TOPOCOLL_MPI_NAME})
endforeach()

if(host_is_open_mpi)
  topocoll_job_test(install.batch_script scenario batch_script)
endif()

# It builds the library once more, so the presets leave it out.
topocoll_job_test(install.fetched scenario fetched ${MPI_CXX_COMPILER})
set_tests_properties(install.fetched PROPERTIES TIMEOUT 600 LABELS long)
