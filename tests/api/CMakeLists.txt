add_executable(api_cases main.cpp collectives.cpp groups.cpp messages.cpp misuse.cpp operators.cpp)
target_link_libraries(api_cases PRIVATE topocoll)
target_compile_options(api_cases PRIVATE -O0) # compiling these takes longer than running them

# Runs a function of the script `scenario`.
function(api_scenario name)
  topocoll_job_test(api.${name} scenario ${ARGN})
endfunction()

# MPICH spins while it waits, so its jobs have no more ranks than there are cores.
set(jobs one_host:2 scattered:2)
if(host_is_open_mpi)
  list(APPEND jobs one_host:1 ragged:5)
endif()
foreach(job ${jobs})
  api_scenario(cases.${job} cases ${job})
endforeach()
foreach(name interposed disabled threads_and_exceptions)
  api_scenario(${name} ${name})
endforeach()
