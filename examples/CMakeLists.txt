# A plain MPI program: it is not linked to topocoll. MPI's C++ target brings its C library.
add_executable(kmeans kmeans.c)
target_link_libraries(kmeans PRIVATE MPI::MPI_CXX)

# Makes the program NAME_gpu: the same SOURCE, compiled by nvcc.
function(topocoll_gpu_variant name source)
  configure_file(${source} ${name}.cu COPYONLY)
  add_executable(${name}_gpu ${CMAKE_CURRENT_BINARY_DIR}/${name}.cu)
  target_include_directories(${name}_gpu PRIVATE ${PROJECT_SOURCE_DIR}/examples)
  target_compile_options(${name}_gpu PRIVATE --extended-lambda)
  target_link_libraries(${name}_gpu PRIVATE topocoll)
endfunction()

if(TOPOCOLL_SIMGRID)
  return()
endif()
foreach(name jacobi conjugate_gradient fence)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE topocoll)
endforeach()
foreach(name jacobi conjugate_gradient)
  set_target_properties(${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF) # lint reads their headers in bench_solvers
  if(TOPOCOLL_CUDA)
    topocoll_gpu_variant(${name} ${name}.cpp)
  endif()
endforeach()
