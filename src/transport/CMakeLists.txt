topocoll_layer(transport topocoll_topology MPI::MPI_CXX ${CMAKE_DL_LIBS})
