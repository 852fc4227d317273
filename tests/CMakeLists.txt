find_package(PkgConfig REQUIRED)
find_package(GTest REQUIRED)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

add_subdirectory(fabric)
add_subdirectory(unit)
add_subdirectory(api)
add_subdirectory(launcher)
add_subdirectory(programs)
