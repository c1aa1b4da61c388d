file(GLOB case_sources CONFIGURE_DEPENDS cases/*.cpp)
add_library(common_cases OBJECT ${case_sources})
target_link_libraries(common_cases PUBLIC MPI::MPI_CXX)
target_include_directories(common_cases INTERFACE cases)
target_compile_options(common_cases PRIVATE -O2) # quicker to compile than -O3
add_executable(mpi_cases)
target_link_libraries(mpi_cases PRIVATE common_cases)

foreach(library counting_tool hostile_node)
  add_library(${library} MODULE programs/${library}.cpp)
  target_link_libraries(${library} PRIVATE MPI::MPI_CXX ${CMAKE_DL_LIBS})
endforeach()

# Runs a function of the script `scenario`.
function(scenario name)
  topocoll_job_test(mpi.${name} scenario ${ARGN})
endfunction()

# Runs the named cases of mpi_cases in one job for each of JOBS, and expects topocoll to serve all their calls.
# JOBS_IF_YIELDING are for a host MPI that gives up the core while it waits. MPICH spins.
function(cases name)
  cmake_parse_arguments(arg "" "EXPECT" "JOBS;JOBS_IF_YIELDING" ${ARGN})
  if(host_is_open_mpi)
    list(APPEND arg_JOBS ${arg_JOBS_IF_YIELDING})
  endif()
  if(NOT arg_EXPECT)
    set(arg_EXPECT served)
  endif()
  foreach(job ${arg_JOBS})
    scenario(${name}.${job} ${arg_EXPECT} ${job} mpi_cases ${arg_UNPARSED_ARGUMENTS})
  endforeach()
endfunction()

cases(sweeps every_root few_elements sizes user_operators predefined_operators same_bits_everywhere
  arrays_change_between_calls
  JOBS one_host:1 one_host:2 scattered:2 JOBS_IF_YIELDING one_host:7 ragged:4 ragged:7 scattered:6)
cases(subcommunicators subcommunicators reused_handles every_constructor
  JOBS scattered:4 JOBS_IF_YIELDING one_host:7 ragged:7 scattered:7)
cases(datatypes datatypes one_element_against_many empty_type_against_no_elements in_place_alltoallv_with_an_empty_row
  displaced_double mixed_struct scatter_in_place_from_constants operator_that_takes_a_vector_for_a_record
  short_string_into_a_longer_buffer
  JOBS one_host:1 one_host:2 scattered:2 JOBS_IF_YIELDING one_host:3 ragged:5)
cases(large large JOBS one_host:2 JOBS_IF_YIELDING ragged:3)
cases(huge huge JOBS one_host:2 JOBS_IF_YIELDING scattered:2)
cases(progress barrier_waits_for_each_rank receive_advances_in_a_barrier passive_target_advances_in_a_barrier
  wildcard_receive_stays_pending collective_at_finalize
  JOBS one_host:2 ragged:3)
cases(communicators root_runs_ahead_in_a_first_call many_live_communicators short_lived_communicators
  JOBS one_host:2 scattered:2)
cases(threads --threads=1 threads JOBS one_host:2 scattered:2 JOBS_IF_YIELDING ragged:4)
cases(allocations allocations_come_and_go child_writes_to_an_allocation JOBS one_host:2 JOBS_IF_YIELDING ragged:6)
cases(truncation truncated_message JOBS one_host:2 scattered:2)
cases(beside_the_host intercommunicator collective_file_access collective_while_freeing
  EXPECT partly_served JOBS one_host:2 ragged:3)

# Which non-blocking calls we serve depends on the host MPI's release; see docs/what-is-served.md.
set(nonblocking_cases --form=1 few_elements nonblocking_advances_in_a_receive overlapping_calls datatype_freed_early)
if(host_is_open_mpi)
  scenario(nonblocking.served served one_host:2 mpi_cases nonblocking_advances_in_a_receive datatype_freed_early)
endif()
if(host_serves_all_nonblocking)
  cases(nonblocking ${nonblocking_cases} sample JOBS one_host:2 scattered:2 JOBS_IF_YIELDING ragged:5)
  cases(random --seconds=4 random JOBS one_host:2 scattered:2 JOBS_IF_YIELDING one_host:5 ragged:7 scattered:4)
else()
  cases(nonblocking ${nonblocking_cases} EXPECT partly_served JOBS one_host:2 JOBS_IF_YIELDING ragged:5)
  cases(random --seconds=4 --plain-nonblocking=1 random EXPECT partly_served
    JOBS one_host:2 JOBS_IF_YIELDING ragged:7)
endif()

if(MPI_CXX_VERSION VERSION_GREATER_EQUAL 4)
  cases(large_counts --form=2 sample few_elements JOBS one_host:2)
  add_executable(mpi_sessions programs/sessions.cpp)
  target_link_libraries(mpi_sessions PRIVATE MPI::MPI_CXX)
  scenario(sessions sessions)
endif()

scenario(report every_collective_is_reported ragged:3)
if(host_is_open_mpi)
  scenario(every_algorithm every_algorithm one_host:3 scattered:7)
  scenario(reproducible reproducible)
else()
  scenario(every_algorithm every_algorithm one_host:2 ragged:4)
endif()
set_tests_properties(mpi.every_algorithm PROPERTIES TIMEOUT 300)
foreach(name handed_to_the_host ranks_differ scarce_resources killed_rank two_jobs_at_once invalid_arguments
    bad_settings checking_mode watchdog other_tool exported_names)
  scenario(${name} ${name})
endforeach()

foreach(interface MPIF_H MPI MPI_F08)
  string(TOLOWER fortran_${interface} name)
  set(program ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${name})
  # With mpif.h the compiler sees buffers of several types passed to one procedure.
  add_custom_command(OUTPUT ${program} DEPENDS programs/collectives.F90
    COMMAND ${mpifort} -w -fallow-argument-mismatch -DUSE_${interface}
            ${CMAKE_CURRENT_SOURCE_DIR}/programs/collectives.F90 -o ${program})
  add_custom_target(${name} ALL DEPENDS ${program})
  scenario(${name} fortran ${name} one_host:2)
endforeach()

if(host_is_debian_default)
  scenario(mpi4py mpi4py ragged:3)
endif()
