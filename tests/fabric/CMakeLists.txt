# What the tests that use libfabric share.

set(SKEIN_TEST_LIBFABRIC "" CACHE PATH "A folder with another version of libfabric.so.1, to run tests on as well")

find_library(FABRIC_LIBRARY libfabric.so.1 REQUIRED)
add_library(strict_fabric MODULE strict.cpp)
set_target_properties(strict_fabric PROPERTIES
  OUTPUT_NAME fabric SUFFIX .so.1 LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(strict_fabric SYSTEM PRIVATE ${FABRIC_HEADERS})
target_compile_definitions(strict_fabric PRIVATE REAL_LIBFABRIC="${FABRIC_LIBRARY}")
target_compile_options(strict_fabric PRIVATE -O0)
# The real library must not take these functions for its own, nor this one the real library's.
target_link_options(strict_fabric PRIVATE -Wl,-Bsymbolic)

set(ISOLATED ${CMAKE_CURRENT_SOURCE_DIR}/isolated PARENT_SCOPE)
set(STRICT_FABRIC LD_LIBRARY_PATH=${CMAKE_CURRENT_BINARY_DIR} PARENT_SCOPE)
