cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

find_package(topocoll REQUIRED)
add_executable(sum sum.cpp)
target_link_libraries(sum PRIVATE topocoll::pmpi)
