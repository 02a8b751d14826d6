bcresolve_add_tests(command-tests listing_test.cpp)
