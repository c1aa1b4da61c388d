# Tests that start MPI jobs.

# The launcher and the Fortran compiler are siblings of the C++ compiler, so that all belong to one MPI.
string(REGEX REPLACE "mpi(cxx|c\\+\\+|CC)([^/]*)$" "mpiexec\\2" launcher ${MPI_CXX_COMPILER})
string(REGEX REPLACE "mpi(cxx|c\\+\\+|CC)([^/]*)$" "mpifort\\2" mpifort ${MPI_CXX_COMPILER})

set(host_is_open_mpi ${mpi_defines_OPEN_MPI})
set(CMAKE_REQUIRED_LIBRARIES MPI::MPI_CXX)
include(CheckCXXSourceCompiles)
check_cxx_source_compiles("#include <mpi.h>
  #if !(OMPI_MAJOR_VERSION == 4 && OMPI_MINOR_VERSION == 1 && OMPI_RELEASE_VERSION <= 4) && MPICH_NUMVERSION / 100000 != 500
  #error
  #endif
  int main() {}" host_serves_all_nonblocking)
unset(CMAKE_REQUIRED_LIBRARIES)

# Debian builds mpi4py, LAMMPS and hpcc for its own Open MPI only.
if(host_is_open_mpi AND MPI_CXX_COMPILER MATCHES "^/usr/bin/")
  set(host_is_debian_default ON)
endif()

# Runs a SCRIPT of the current folder, which sources mpi/job.sh, with the arguments that follow.
function(topocoll_job_test name script)
  add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${ARGN})
  get_filename_component(label ${CMAKE_CURRENT_SOURCE_DIR} NAME)
  set_tests_properties(${name} PROPERTIES LABELS ${label} TIMEOUT 120 PROCESSORS 2
    ENVIRONMENT "BUILD_DIR=${PROJECT_BINARY_DIR};MPIEXEC=${launcher}")
endfunction()
