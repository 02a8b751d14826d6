# A C++ project that uses an installed bcresolve.
cmake_minimum_required(VERSION 3.25)
project(consumer CXX)

find_package(bcresolve 0.1 REQUIRED CONFIG)
add_executable(list-files list_files.c)
set_source_files_properties(list_files.c PROPERTIES LANGUAGE CXX)
target_link_libraries(list-files PRIVATE bcresolve::bcresolve)
