file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
bcresolve_add_tests(internal-tests ${sources} ../sweep/maths_functions.cpp)
target_link_libraries(internal-tests PRIVATE bcresolve_insides)
