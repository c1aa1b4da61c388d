set(manual ${PROJECT_SOURCE_DIR}/docs/api.md)
# Made while configuring, as the linter builds nothing.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${manual} samples.awk)
execute_process(COMMAND awk -f ${CMAKE_CURRENT_SOURCE_DIR}/samples.awk ${manual}
                OUTPUT_FILE ${CMAKE_CURRENT_BINARY_DIR}/samples.cpp COMMAND_ERROR_IS_FATAL ANY)
add_executable(api_cases ${CMAKE_CURRENT_BINARY_DIR}/samples.cpp main.cpp collectives.cpp groups.cpp messages.cpp misuse.cpp
  operators.cpp streams.cpp)
target_include_directories(api_cases PRIVATE .)
target_link_libraries(api_cases PRIVATE topocoll)
target_compile_options(api_cases PRIVATE -O0 -UNDEBUG) # compiling these takes longer than running them

# Runs a function of the script `scenario`.
function(api_scenario name)
  topocoll_job_test(api.${name} scenario ${ARGN})
endfunction()

# MPICH spins while it waits, so its jobs have no more ranks than there are cores.
set(jobs one_host:2 scattered:2)
if(host_is_open_mpi)
  list(APPEND jobs one_host:1 ragged:5)
endif()
list(GET jobs -1 widest_job)
foreach(job ${jobs})
  api_scenario(cases.${job} cases ${job})
endforeach()
api_scenario(examples examples ${widest_job})
if(host_is_open_mpi)
  api_scenario(streams streams)
  api_scenario(exceptions exceptions)
endif()
foreach(name interposed disabled)
  api_scenario(${name} ${name})
endforeach()
