find_package(fmt REQUIRED GLOBAL)

# Each module, then the modules that it may include. Dependencies point up this list only, and a test checks that.
skein_module(base)
skein_module(boot base)
skein_module(attr base)
skein_module(group base)
skein_module(datatype attr)
skein_module(transport datatype)
skein_module(engine transport group)
skein_module(p2p engine)
skein_module(coll engine)
skein_module(comm coll p2p)
skein_module(topo comm)
skein_module(rma boot comm)
skein_module(io rma)
skein_module(dpm boot comm)
skein_module(runtime dpm rma)

target_include_directories(skein_base SYSTEM PUBLIC $<TARGET_PROPERTY:fmt::fmt,INTERFACE_INCLUDE_DIRECTORIES>)

# The library loads libfabric and hwloc by name, and only when a job or a call needs them.
find_package(PkgConfig REQUIRED)
find_path(FABRIC_HEADERS rdma/fabric.h REQUIRED DOC "The headers of libfabric 1.15 or later")
target_include_directories(skein_transport SYSTEM PRIVATE ${FABRIC_HEADERS})
target_compile_definitions(skein_transport PRIVATE SKEIN_FABRIC_LIBRARY="libfabric.so.1")
target_link_libraries(skein_transport PRIVATE ${CMAKE_DL_LIBS})

pkg_check_modules(HWLOC_HEADERS REQUIRED hwloc>=2.1)
target_include_directories(skein_runtime SYSTEM PRIVATE ${HWLOC_HEADERS_INCLUDE_DIRS})
target_compile_definitions(skein_runtime PRIVATE SKEIN_HWLOC_LIBRARY="libhwloc.so.15")
target_link_libraries(skein_runtime PRIVATE ${CMAKE_DL_LIBS})
target_link_libraries(skein_boot PRIVATE ${CMAKE_DL_LIBS})

add_subdirectory(bindings)
add_subdirectory(launcher)
