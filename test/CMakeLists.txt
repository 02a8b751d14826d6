add_subdirectory(mock-driver)
