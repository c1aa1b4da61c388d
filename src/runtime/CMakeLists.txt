topocoll_layer(runtime topocoll_selection topocoll_transport PkgConfig::highway nlohmann_json::nlohmann_json)
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS TOPOCOLL_VERSION="${PROJECT_VERSION}")
set_source_files_properties(reduction/kernels.cpp PROPERTIES COMPILE_OPTIONS -fopenmp-simd)
target_include_directories(topocoll_runtime PUBLIC ${PROJECT_SOURCE_DIR}/include)
