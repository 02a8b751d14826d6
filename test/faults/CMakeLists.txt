add_library(failing-hip MODULE failing_hip.c)
bcresolve_enable_warnings(failing-hip)
# The launcher, which loads it, has no AddressSanitizer.
target_compile_options(failing-hip PRIVATE -fno-sanitize=all)
target_link_libraries(failing-hip PRIVATE ${CMAKE_DL_LIBS})

file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
bcresolve_add_tests(fault-tests SOME_SLOW ${sources})
# The library does not export its guard.
foreach(source boundary errors json)
  target_sources(fault-tests PRIVATE "${PROJECT_SOURCE_DIR}/lib/capi/${source}.cpp")
endforeach()
target_compile_definitions(fault-tests PRIVATE BCRESOLVE_VERSION="${PROJECT_VERSION}")
target_link_libraries(fault-tests PRIVATE bcresolve_insides)
add_dependencies(fault-tests failing-hip)
