add_executable(discovery_test discovery_test.cpp)
target_link_libraries(discovery_test PRIVATE topocoll_internals)

foreach(name ranks_agree shows_this_machine shows_a_job converts_files draws_pictures refuses_mistakes)
  topocoll_job_test(discovery.${name} scenario ${name})
endforeach()
