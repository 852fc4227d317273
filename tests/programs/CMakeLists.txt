# Tests of whole programs, as a user builds and runs them, and of the tree that they are built from.

foreach(program scenario joiner writer)
  add_executable(programs_${program} ${program}.c)
  target_include_directories(programs_${program} PRIVATE ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(programs_${program} PRIVATE skein_standard)
endforeach()

set(suites LifeCycle Crowd Joining Disk)
# A sanitized library loads only into a sanitized program.
if(NOT SKEIN_SANITIZE)
  list(APPEND suites Netpipe Header Exports Installed Sources JoiningAsUsersDo)
  if(CMAKE_BUILD_TYPE STREQUAL Release)
    list(APPEND suites Flood)
  endif()
endif()

sandbox_tests(programs ${suites})
target_compile_definitions(programs_tests PRIVATE
  SOURCE_FOLDER="${PROJECT_SOURCE_DIR}" CMAKE_PROGRAM="${CMAKE_COMMAND}" SKEIN_VERSION="${PROJECT_VERSION}"
  CYCLES=$<IF:$<CONFIG:Release>,1000,30>)
add_dependencies(programs_tests programs_scenario programs_joiner programs_writer)
