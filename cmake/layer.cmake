# Makes the current folder the static library topocoll_NAME, which may use the targets that follow.
# Its headers are reachable as "NAME/..." only through that target, so an include against the layering does not compile.
function(topocoll_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(topocoll_${name} STATIC ${sources})
  set(headers ${PROJECT_BINARY_DIR}/layers/${name})
  file(MAKE_DIRECTORY ${headers})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${headers}/${name} SYMBOLIC)
  target_include_directories(topocoll_${name} PUBLIC ${headers})
  target_link_libraries(topocoll_${name} PUBLIC ${ARGN})
endfunction()
