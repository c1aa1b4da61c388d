topocoll_layer(api topocoll_runtime)
target_include_directories(topocoll_api PRIVATE ${PROJECT_SOURCE_DIR}/include)
