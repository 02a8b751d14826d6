bcresolve_add_pytest_files(configure_test.py deb_test.py manual_test.py tree_test.py wheel_test.py)

# The tests build this against an installed tree. Here it only gives clang-tidy its flags.
add_executable(package-consumer EXCLUDE_FROM_ALL consumers/list_files.c)
target_link_libraries(package-consumer PRIVATE bcresolve::bcresolve)
