file(GLOB stand_in_sources CONFIGURE_DEPENDS stand_in/*.cpp)
add_library(stand_in_gpu MODULE ${stand_in_sources})
target_link_libraries(stand_in_gpu PRIVATE topocoll_internals)
target_compile_options(stand_in_gpu PRIVATE -O1 -fno-strict-aliasing -ffp-contract=off)

file(GLOB case_sources CONFIGURE_DEPENDS cases/*.cpp)
add_executable(gpu_cases ${case_sources})
target_include_directories(gpu_cases PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(gpu_cases PRIVATE topocoll_pmpi topocoll_internals common_cases)
target_compile_options(gpu_cases PRIVATE -O1)

if(TOPOCOLL_CUDA)
  add_executable(gpu_kernel_calls kernel_calls.cu)
  target_link_libraries(gpu_kernel_calls PRIVATE topocoll)
  if(TARGET nvshmem_host AND TARGET nvshmem_device)
    add_executable(gpu_kernel_calls_nvshmem kernel_calls.cu)
    set_target_properties(gpu_kernel_calls_nvshmem PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
    target_compile_definitions(gpu_kernel_calls_nvshmem PRIVATE TOPOCOLL_NVSHMEM)
    target_link_libraries(gpu_kernel_calls_nvshmem PRIVATE topocoll nvshmem_device nvshmem_host)
  endif()
  topocoll_job_test(gpu.modules scenario modules)
endif()

# What scripts/gpu-check builds.
add_custom_target(gpu_programs)
add_dependencies(gpu_programs gpu_cases stand_in_gpu bench_gpu)
foreach(target topocoll_cuda topocoll_nccl topocoll_nvshmem gpu_kernel_calls gpu_kernel_calls_nvshmem jacobi_gpu
    conjugate_gradient_gpu)
  if(TARGET ${target})
    add_dependencies(gpu_programs ${target})
  endif()
endforeach()
if(TARGET nccl)
  add_dependencies(gpu_programs bench_solvers_gpu)
endif()

# MPICH spins while it waits, which leaves no core for the stand-in's streams or for further ranks.
set(scenarios two_ranks)
if(host_is_open_mpi)
  list(APPEND scenarios schedules every_algorithm routes staging vendors layered some_ranks choices transfers window
    nearest_nic benchmark)
endif()
foreach(name ${scenarios})
  topocoll_job_test(gpu.${name} scenario ${name})
  if(host_is_open_mpi)
    set_tests_properties(gpu.${name} PROPERTIES PROCESSORS 1) # they mostly wait for the stand-in's delays
  endif()
endforeach()
