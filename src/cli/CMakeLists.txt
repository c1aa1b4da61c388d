file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(topocoll_cli ${sources})
set_target_properties(topocoll_cli PROPERTIES OUTPUT_NAME topocoll)
target_include_directories(topocoll_cli PRIVATE ..)
target_compile_options(topocoll_cli PRIVATE -O1) # its hot loops are in the library, and -O3 doubles the build's time
target_link_libraries(topocoll_cli PRIVATE topocoll_pmpi topocoll_internals CLI11::CLI11 nlohmann_json::nlohmann_json)
