add_library(topocoll_pmpi ${library_kind} collectives.cpp communicators.cpp life_cycle.cpp)
target_include_directories(topocoll_pmpi PRIVATE ..)
target_link_libraries(topocoll_pmpi PUBLIC MPI::MPI_CXX PRIVATE topocoll_internals)
target_compile_options(topocoll_pmpi PRIVATE -fno-plt)
target_link_options(topocoll_pmpi PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
                                          LINKER:--as-needed LINKER:--no-undefined)
# A Fortran program names none of our symbols, and SimGrid declares them weak. Both would drop the library.
target_link_options(topocoll_pmpi INTERFACE
  "LINKER:--push-state,--no-as-needed,--whole-archive,$<TARGET_FILE:topocoll::pmpi>,--pop-state")
