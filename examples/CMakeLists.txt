# A plain MPI program: it is not linked to topocoll. MPI's C++ target brings its C library.
add_executable(kmeans kmeans.c)
target_link_libraries(kmeans PRIVATE MPI::MPI_CXX)
