add_subdirectory(transport)
add_subdirectory(runtime)
add_subdirectory(api)

# One library holds every layer, so that the interposer, the API and the tool share one runtime.
set(layers topocoll_topology topocoll_algorithms topocoll_selection topocoll_transport topocoll_runtime topocoll_api)
add_library(topocoll ${library_kind})
foreach(layer IN LISTS layers)
  target_sources(topocoll PRIVATE $<TARGET_OBJECTS:${layer}>)
endforeach()
target_include_directories(topocoll PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_compile_features(topocoll PUBLIC cxx_std_20)
target_link_libraries(topocoll PUBLIC MPI::MPI_CXX PRIVATE ${layers})
target_link_options(topocoll PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
                                     LINKER:-Bsymbolic-functions LINKER:--as-needed LINKER:--no-undefined)

# For the project's own programs: the headers of all layers, and their code from the one library.
add_library(topocoll_internals INTERFACE)
target_include_directories(topocoll_internals INTERFACE $<TARGET_PROPERTY:topocoll_runtime,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(topocoll_internals INTERFACE topocoll fmt::fmt)

add_subdirectory(pmpi)
add_subdirectory(cli)
if(TOPOCOLL_CUDA)
  add_subdirectory(cuda)
endif()
