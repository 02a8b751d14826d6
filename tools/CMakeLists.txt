add_subdirectory(cli)
add_subdirectory(launcher)
add_subdirectory(worker)
