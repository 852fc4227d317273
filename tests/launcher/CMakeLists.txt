# These tests run the real commands on `launcher_rank`, which joins a job as the MPI library does.
add_executable(launcher_rank rank.cpp)
target_link_libraries(launcher_rank PRIVATE skein_boot skein_lean)

add_library(sandbox STATIC sandbox.cpp)
target_link_libraries(sandbox PUBLIC skein_launcher GTest::gtest_main)
target_include_directories(sandbox PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(sandbox PUBLIC BUILD_FOLDER="${PROJECT_BINARY_DIR}")
target_compile_options(sandbox PUBLIC -O0)
add_dependencies(sandbox mpirun mpicc mpicxx)

# sandbox_tests(<name> <suite>...)
# Builds this folder's *_test.cpp as <name>_tests, and makes a test of each suite. It runs under
# SANDBOX_WRAPPER, if that is set.
function(sandbox_tests name)
  file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
  add_executable(${name}_tests ${sources})
  set_target_properties(${name}_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_link_libraries(${name}_tests PRIVATE sandbox)
  foreach(suite IN LISTS ARGN)
    string(TOLOWER ${name}.${suite} test)
    add_test(NAME ${test} COMMAND ${SANDBOX_WRAPPER} $<TARGET_FILE:${name}_tests> --gtest_brief=1 --gtest_filter=${suite}.*)
    set_tests_properties(${test} PROPERTIES TIMEOUT 300 SKIP_RETURN_CODE 77)
  endforeach()
endfunction()

sandbox_tests(launcher Starting Spawning Daemons Loading Tool Streams Ending Signals Options HostFile Placement Wrapper)
add_dependencies(launcher_tests launcher_rank)
