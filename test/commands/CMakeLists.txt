bcresolve_add_tests(command-tests
  clang_list_test.cpp
  compile_test.cpp
  gpus_test.cpp
  layouts_test.cpp
  front_end_test.cpp listing_test.cpp
  search_test.cpp
  variables_test.cpp
  verify_test.cpp)
