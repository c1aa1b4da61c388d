cmake_minimum_required(VERSION 3.22)
project(topocoll VERSION 0.1.0 DESCRIPTION "Topology-aware collective algorithms for MPI" LANGUAGES C CXX)

option(TOPOCOLL_TESTS "Build the tests and benchmarks" OFF)
option(TOPOCOLL_UNIT_TESTS "Among the tests, build those that need no MPI job" ON)
option(TOPOCOLL_SIMGRID "Build against SimGrid's MPI, to run on simulated clusters" OFF)
option(TOPOCOLL_WERROR "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# The build tree has the layout of an installation, so the tool finds its libraries in both.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_INSTALL_RPATH "$ORIGIN/../lib")
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -fno-semantic-interposition $<$<BOOL:${TOPOCOLL_WERROR}>:-Werror>)

include(cmake/dependencies.cmake)
include(cmake/layer.cmake)

add_subdirectory(topology)
add_subdirectory(algorithms)
add_subdirectory(selection)
add_subdirectory(src)
if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(examples)
endif()
include(cmake/install.cmake)

if(TOPOCOLL_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
