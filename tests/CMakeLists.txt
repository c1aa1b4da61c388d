find_package(Catch2 REQUIRED)
if(Catch2_VERSION_MAJOR EQUAL 2)
  add_library(catch_main STATIC catch2_main.cpp)
  target_link_libraries(catch_main PUBLIC Catch2::Catch2)
  target_compile_options(catch_main PRIVATE -O0)
else()
  add_library(catch_main INTERFACE)
  target_link_libraries(catch_main INTERFACE Catch2::Catch2WithMain)
endif()

# Makes the Catch2 tests in FOLDER one program, linked to the targets that follow.
function(topocoll_unit_tests folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(test_${folder} ${sources})
  target_include_directories(test_${folder} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_compile_definitions(test_${folder} PRIVATE TEST_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/${folder}")
  target_compile_options(test_${folder} PRIVATE -O0) # compiling tests takes longer than running them
  target_link_libraries(test_${folder} PRIVATE catch_main ${ARGN})
  add_test(NAME ${folder} COMMAND test_${folder})
  set_tests_properties(${folder} PROPERTIES LABELS unit TIMEOUT 300)
endfunction()

topocoll_unit_tests(algorithms topocoll_algorithms)
