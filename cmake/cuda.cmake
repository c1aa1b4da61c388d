# CUDA, and beside it the targets nccl, nvshmem_host and nvshmem_device if they are found. NCCL_ROOT and NVSHMEM_ROOT
# name folders that hold include/ and lib/, such as those of NVIDIA's Python packages.

# nvcc would take the first gcc on the path, which may lack C++20, or the mpi.h that a wrapper such as mpicxx brings.
if(NOT "$ENV{CUDAHOSTCXX}" STREQUAL "")
  set(CMAKE_CUDA_HOST_COMPILER "$ENV{CUDAHOSTCXX}")
elseif(NOT CMAKE_CUDA_HOST_COMPILER AND NOT CMAKE_CUDA_COMPILER_LOADED)
  set(CMAKE_CUDA_HOST_COMPILER ${CMAKE_CXX_COMPILER})
endif()

# enable_language stops the configuration if nvcc refuses the host compiler, and check_language does not try C++20.
function(topocoll_try_cuda works)
  set(${works} OFF PARENT_SCOPE)
  find_package(CUDAToolkit 12 QUIET)
  if(NOT CUDAToolkit_FOUND OR NOT TARGET CUDA::cudart_static)
    return()
  endif()
  set(probe ${PROJECT_BINARY_DIR}/CMakeFiles/cuda_probe)
  file(WRITE ${probe}.cu "#include <concepts>\nstatic_assert(std::integral<int>);\n")
  separate_arguments(flags UNIX_COMMAND "-forward-unknown-to-host-compiler $ENV{CUDAFLAGS} ${CMAKE_CUDA_FLAGS}")
  if(CMAKE_CUDA_HOST_COMPILER)
    list(APPEND flags -ccbin=${CMAKE_CUDA_HOST_COMPILER})
  endif()
  execute_process(COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} ${flags} -std=c++20 --ptx ${probe}.cu -o ${probe}.ptx
                  RESULT_VARIABLE status OUTPUT_FILE ${probe}.log ERROR_FILE ${probe}.log)
  if(status EQUAL 0)
    set(${works} ON PARENT_SCOPE)
  else()
    message(STATUS "Building without CUDA, since nvcc fails on C++20 with this host compiler; see ${probe}.log")
  endif()
endfunction()

if(NOT DEFINED TOPOCOLL_CUDA AND NOT TOPOCOLL_SIMGRID)
  topocoll_try_cuda(cuda_works)
endif()
option(TOPOCOLL_CUDA "Build the modules for NVIDIA's GPUs" ${cuda_works})
if(NOT TOPOCOLL_CUDA)
  return()
endif()

find_package(CUDAToolkit 12 REQUIRED)
if(NOT CMAKE_CUDA_COMPILER)
  set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE})
endif()
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES 75-virtual 80-real 90)
  if(CUDAToolkit_VERSION_MAJOR LESS 13) # which dropped the V100
    list(PREPEND CMAKE_CUDA_ARCHITECTURES 70-real)
  endif()
endif()
enable_language(CUDA)
# CMake learnt nvcc's flag for C++20 in 3.25.2.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA_STANDARD 20)
if(TOPOCOLL_WERROR)
  add_compile_options($<$<COMPILE_LANGUAGE:CUDA>:--Werror=all-warnings>)
endif()

# Makes the target NAME from a header and the first of the library files that follow, if ROOT or the system has them.
function(topocoll_import_nvidia_library name root header)
  find_path(${name}_INCLUDE_DIR ${header} HINTS ${${root}} ENV ${root} ${CUDAToolkit_BIN_DIR}/.. PATH_SUFFIXES include)
  find_library(${name}_LIBRARY NAMES ${ARGN} HINTS ${${root}} ENV ${root} ${CUDAToolkit_BIN_DIR}/.. PATH_SUFFIXES lib)
  if(${name}_INCLUDE_DIR AND ${name}_LIBRARY)
    add_library(${name} UNKNOWN IMPORTED)
    set_target_properties(${name} PROPERTIES IMPORTED_LOCATION ${${name}_LIBRARY}
                          INTERFACE_INCLUDE_DIRECTORIES "${${name}_INCLUDE_DIR};${CUDAToolkit_INCLUDE_DIRS}")
  else()
    message(STATUS "Building without ${name}; ${root} would say where it is")
  endif()
endfunction()

topocoll_import_nvidia_library(nccl NCCL_ROOT nccl.h nccl libnccl.so.2)
topocoll_import_nvidia_library(nvshmem_host NVSHMEM_ROOT nvshmem_host.h nvshmem_host libnvshmem_host.so.3)
topocoll_import_nvidia_library(nvshmem_device NVSHMEM_ROOT nvshmem.h nvshmem_device)
