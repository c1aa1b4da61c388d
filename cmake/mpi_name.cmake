# Sets TOPOCOLL_MPI_NAME, which tells packages and modules for different MPIs apart, from a macro in mpi.h.
include(CheckCXXSymbolExists)

function(topocoll_name_the_mpi)
  set(CMAKE_REQUIRED_LIBRARIES MPI::MPI_CXX)
  set(CMAKE_REQUIRED_QUIET ON)
  # MPICH comes last, as its descendants have its macro too.
  set(macros OPEN_MPI I_MPI_VERSION CRAY_MPICH_VERSION MVAPICH_VERSION MVAPICH2_VERSION MPICH)
  set(names openmpi intel-mpi cray-mpich mvapich mvapich2 mpich)
  set(found mpi)
  foreach(macro name IN ZIP_LISTS macros names)
    check_cxx_symbol_exists(${macro} mpi.h mpi_defines_${macro})
    if(mpi_defines_${macro})
      set(found ${name})
      break()
    endif()
  endforeach()
  set(TOPOCOLL_MPI_NAME ${found} CACHE STRING "Names the MPI in packages and module files")
endfunction()

topocoll_name_the_mpi()
