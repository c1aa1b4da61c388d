add_library(idle_scan MODULE idle_scan.cpp)
target_link_libraries(idle_scan PRIVATE MPI::MPI_CXX)

foreach(name run_passes_arguments run_sets_variables run_finds_programs run_refusals run_lets_the_first_rank_speak
    usage_mistakes bench_prints_a_table bench_operators bench_notices_wrong_results bench_refusals)
  topocoll_job_test(cli.${name} tool ${name})
endforeach()

if(host_is_open_mpi)
  topocoll_job_test(cli.bench_messages tool bench_messages)
  topocoll_job_test(cli.bench_variations tool bench_variations ragged:5)
  find_program(other_mpicc mpicc.mpich)
else()
  topocoll_job_test(cli.bench_variations tool bench_variations one_host:2)
  find_program(other_mpicc mpicc.openmpi)
endif()
if(other_mpicc)
  topocoll_job_test(cli.run_refuses_another_mpi tool run_refuses_another_mpi ${other_mpicc})
endif()

foreach(name algorithms_lists verify_proves explain_ranks explain_draws explain_refusals
    explain_takes_placements_from_files explain_chooses_for_the_size_class)
  topocoll_job_test(cli.${name} schedules ${name})
endforeach()

foreach(name config_is_obeyed calibrate_and_tune calibrate_keeps_built_in_rates calibrate_refusals)
  topocoll_job_test(cli.${name} tuning ${name})
endforeach()

add_executable(known_workload known_workload.c)
target_link_libraries(known_workload PRIVATE MPI::MPI_CXX)
topocoll_job_test(cli.replay_makes_the_same_calls.one_host:2 evidence replay_makes_the_same_calls one_host:2)
topocoll_job_test(cli.reports_compare evidence reports_compare)
if(host_is_open_mpi)
  topocoll_job_test(cli.replay_makes_the_same_calls.ragged:5 evidence replay_makes_the_same_calls ragged:5)
  foreach(name report_is_exact report_of_format_1_opens bad_files_are_refused page_in_a_browser manual_is_true
      loops_fold_and_the_rest_is_bounded replay_keeps_gaps_and_obeys_the_config multicasts_and_tuning)
    topocoll_job_test(cli.${name} evidence ${name})
  endforeach()
endif()

# These mostly sleep or start no job, so two can run at once.
get_property(quiet_tests DIRECTORY PROPERTY TESTS)
list(FILTER quiet_tests INCLUDE REGEX "run_|usage|refusals|explain|verify|algorithms")
set_tests_properties(${quiet_tests} PROPERTIES PROCESSORS 1)

if(host_is_open_mpi)
  foreach(page README docs/bench docs/explain docs/topology docs/tuning)
    topocoll_job_test(cli.manual.${page} manual ${page}.md)
  endforeach()
endif()
