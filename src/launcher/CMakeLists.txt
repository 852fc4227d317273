find_package(PkgConfig REQUIRED)
pkg_check_modules(hwloc REQUIRED IMPORTED_TARGET GLOBAL hwloc>=2.1)
pkg_check_modules(libevent REQUIRED IMPORTED_TARGET GLOBAL libevent_core>=2.1)

add_library(skein_launcher STATIC
  cluster.cpp environment.cpp hosts.cpp installation.cpp layout.cpp link.cpp linkage.cpp loop.cpp machine.cpp
  options.cpp output.cpp placement.cpp process.cpp roster.cpp share.cpp shells.cpp supervisor.cpp words.cpp)
skein_product(skein_launcher)
target_link_libraries(skein_launcher PUBLIC skein_boot PkgConfig::hwloc PkgConfig::libevent)

# skein_command(<name> <source> [<alias>...])
function(skein_command name source)
  add_executable(${name} ${source})
  skein_product(${name})
  target_link_libraries(${name} PRIVATE skein_launcher skein_lean)
  install(TARGETS ${name} DESTINATION bin)
  foreach(alias IN LISTS ARGN)
    add_custom_command(TARGET ${name} POST_BUILD VERBATIM
      COMMAND ${CMAKE_COMMAND} -E create_symlink ${name} $<TARGET_FILE_DIR:${name}>/${alias})
    install(FILES $<TARGET_FILE_DIR:${name}>/${alias} DESTINATION bin)
  endforeach()
endfunction()

skein_command(mpirun mpirun.cpp mpiexec)
skein_command(mpicc wrapper.cpp)
skein_command(mpicxx wrapper.cpp mpic++ mpiCC)
target_compile_definitions(mpicc PRIVATE SKEIN_LANGUAGE="CC" SKEIN_COMPILER="cc")
target_compile_definitions(mpicxx PRIVATE SKEIN_LANGUAGE="CXX" SKEIN_COMPILER="c++")

# The loader runs this module in a namespace of its own, where a C library or a sanitizer would be a second copy.
add_library(skein_audit MODULE audit.cpp)
skein_product(skein_audit)
set_target_properties(skein_audit PROPERTIES
  PREFIX "" OUTPUT_NAME audit LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/skein)
target_compile_options(skein_audit PRIVATE -fno-builtin -fno-exceptions -fno-stack-protector -fno-sanitize=all)
target_link_options(skein_audit PRIVATE -nostdlib -fno-sanitize=all LINKER:--no-undefined,-z,noseparate-code,-z,norelro)
install(TARGETS skein_audit DESTINATION lib/skein)
add_dependencies(mpirun skein_audit)
