topocoll_layer(transport topocoll_topology MPI::MPI_CXX PkgConfig::highway ${CMAKE_DL_LIBS})
