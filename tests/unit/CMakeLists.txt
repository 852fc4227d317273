# Each folder tests the module of the same name, in one process.
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
list(REMOVE_ITEM modules CMakeLists.txt)

# unit_test(<module> <name> [<VARIABLE=value>...])
function(unit_test module name)
  add_test(NAME unit.${name} COMMAND ${ISOLATED} $<TARGET_FILE:unit_${module}> --gtest_brief=1)
  set_tests_properties(unit.${name} PROPERTIES TIMEOUT 300 ENVIRONMENT "${ARGN}")
endfunction()

foreach(module IN LISTS modules)
  file(GLOB sources CONFIGURE_DEPENDS ${module}/*.cpp)
  add_executable(unit_${module} ${sources})
  target_include_directories(unit_${module} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_compile_options(unit_${module} PRIVATE -O1)
  target_link_libraries(unit_${module} PRIVATE skein_${module} GTest::gtest_main)
  unit_test(${module} ${module} ${STRICT_FABRIC} SKEIN_PROVIDER=tcp)
endforeach()
target_include_directories(unit_transport SYSTEM PRIVATE ${FABRIC_HEADERS})
add_dependencies(unit_transport strict_fabric)
add_dependencies(unit_engine strict_fabric)

# The engine's traffic again, with its ranks on three nodes.
set(between_nodes SKEIN_TRANSPORT=ofi GTEST_FILTER=Traffic.*:Network.*-*CrossMemory*)
foreach(provider tcp verbs efa cxi)
  unit_test(engine engine.${provider} ${between_nodes} ${STRICT_FABRIC} SKEIN_PROVIDER=${provider})
endforeach()

if(SKEIN_TEST_LIBFABRIC)
  set(other_fabric LD_LIBRARY_PATH=${SKEIN_TEST_LIBFABRIC} SKEIN_PROVIDER=tcp)
  unit_test(transport transport.other_libfabric ${other_fabric})
  unit_test(engine engine.other_libfabric ${between_nodes} ${other_fabric})
endif()
