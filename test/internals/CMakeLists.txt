bcresolve_add_tests(internal-tests processor_test.cpp stages_test.cpp)
target_link_libraries(internal-tests PRIVATE bcresolve_services LLVMTargetParser)
target_link_options(internal-tests PRIVATE ${BCRESOLVE_LEAN_LINK_OPTIONS})
