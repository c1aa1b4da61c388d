# Modules that the library loads on demand, so that it needs none of NVIDIA's libraries itself.
function(topocoll_gpu_module name)
  cmake_parse_arguments(arg "" "" "SOURCES;LIBRARIES" ${ARGN})
  add_library(topocoll_${name} MODULE ${arg_SOURCES})
  target_include_directories(topocoll_${name} PRIVATE ..)
  target_link_libraries(topocoll_${name} PRIVATE ${arg_LIBRARIES})
  target_link_options(topocoll_${name} PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
                                               LINKER:--no-undefined)
  install(TARGETS topocoll_${name} LIBRARY DESTINATION lib COMPONENT gpu)
endfunction()

topocoll_gpu_module(cuda SOURCES driver.cpp kernels.cu LIBRARIES CUDA::cudart_static ${CMAKE_DL_LIBS})
# A fused multiply-add would round complex products differently from the host.
set_source_files_properties(kernels.cu PROPERTIES COMPILE_OPTIONS --fmad=false)
if(TARGET nccl)
  topocoll_gpu_module(nccl SOURCES nccl.cpp LIBRARIES nccl)
endif()
if(TARGET nvshmem_host)
  topocoll_gpu_module(nvshmem SOURCES nvshmem.cpp LIBRARIES nvshmem_host)
endif()
