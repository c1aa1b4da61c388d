# SimGrid's MPI as MPI::MPI_CXX. There a program is a shared object, of which smpirun loads one copy for each rank.
# Whatever is not inside that object, or is exported from it, would be shared by all ranks.
find_path(SMPI_INCLUDE_DIR smpi.h PATH_SUFFIXES smpi REQUIRED)
find_library(SIMGRID_LIBRARY simgrid REQUIRED)
add_library(MPI::MPI_CXX INTERFACE IMPORTED GLOBAL)
target_include_directories(MPI::MPI_CXX INTERFACE ${SMPI_INCLUDE_DIR} ${SMPI_INCLUDE_DIR}/..)
target_compile_options(MPI::MPI_CXX INTERFACE -fPIC)
target_link_libraries(MPI::MPI_CXX INTERFACE ${SIMGRID_LIBRARY})
target_link_options(MPI::MPI_CXX INTERFACE -shared -s LINKER:--no-undefined LINKER:--gc-sections
                                           LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/simgrid.map)
