# The bindings are compiled once for each ABI, and each time linked with the whole core into one library.

file(GLOB sources CONFIGURE_DEPENDS *.cpp abi/callbacks.cpp)
set(private_folder lib/skein)

# skein_library(<abi> <file name> <soname version> <folder>)
function(skein_library abi name version folder)
  add_library(skein_${abi} SHARED ${sources})
  skein_product(skein_${abi})
  string(TOUPPER ${abi} flag)
  target_compile_definitions(skein_${abi} PRIVATE SKEIN_ABI_${flag})
  target_include_directories(skein_${abi} PRIVATE ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(skein_${abi} PRIVATE skein_runtime skein_topo skein_io skein_lean)
  # Data symbols must stay open to copy relocation, so only functions bind locally.
  target_link_options(skein_${abi} PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map,-Bsymbolic-functions,-z,nodelete)
  if(NOT SKEIN_SANITIZE)
    target_link_options(skein_${abi} PRIVATE LINKER:--no-undefined)
  endif()
  set_target_properties(skein_${abi} PROPERTIES
    OUTPUT_NAME ${name}
    SUFFIX .so.${version}
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder}
    LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map
    UNITY_BUILD ON
    UNITY_BUILD_BATCH_SIZE 0)
  install(TARGETS skein_${abi} LIBRARY DESTINATION ${folder})
endfunction()

# skein_link(<path> <target>)
function(skein_link path target)
  get_filename_component(folder ${path} DIRECTORY)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
  file(CREATE_LINK ${target} ${PROJECT_BINARY_DIR}/${path} SYMBOLIC)
  install(FILES ${PROJECT_BINARY_DIR}/${path} DESTINATION ${folder})
endfunction()

skein_library(standard mpi_abi 1 lib)
skein_link(lib/libmpi_abi.so libmpi_abi.so.1)
skein_link(lib/libmpi.so libmpi_abi.so.1)

# These share their names with the system's MPIs, so only mpirun puts their folder on a program's path.
skein_library(mpich mpi 12 ${private_folder})
skein_library(openmpi mpi 40 ${private_folder})
target_sources(skein_openmpi PRIVATE abi/openmpi_objects.cpp)
skein_link(${private_folder}/libmpich.so.12 libmpi.so.12)
skein_link(${private_folder}/libmpi_abi.so.1 ../libmpi_abi.so.1)

file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include SYMBOLIC)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ DESTINATION include)
