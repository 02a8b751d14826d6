set(in_venv "${CMAKE_CURRENT_SOURCE_DIR}/in-venv" "${PROJECT_BINARY_DIR}/venv")
set(wheel_dir "${CMAKE_CURRENT_BINARY_DIR}/wheel")
set(site_dir "${CMAKE_CURRENT_BINARY_DIR}/site")

add_custom_target(python-test-files ALL)
add_dependencies(python-test-files bcresolve-wheel-files)

add_test(NAME "the wheel builds and installs"
  COMMAND ${in_venv} "${CMAKE_CURRENT_SOURCE_DIR}/support/install_wheel.py"
    "${PROJECT_BINARY_DIR}" "${wheel_dir}" "${site_dir}")
set_tests_properties("the wheel builds and installs" PROPERTIES
  FIXTURES_SETUP wheel SKIP_RETURN_CODE 77 TIMEOUT 600)

set_property(GLOBAL PROPERTY BCRESOLVE_PYTEST_COMMAND ${in_venv} -m pytest --quiet)
set_property(GLOBAL PROPERTY BCRESOLVE_PYTEST_ENVIRONMENT
  "PYTHONPATH=${site_dir}"
  "PYTHONPYCACHEPREFIX=${CMAKE_CURRENT_BINARY_DIR}/bytecode"
  "TEST_BUILD_DIR=${PROJECT_BINARY_DIR}"
  "TEST_BIN_DIR=${BCRESOLVE_BINDIR}"
  "TEST_LIB_DIR=${BCRESOLVE_LIBDIR}"
  "TEST_PARTS_DIR=${BCRESOLVE_TEST_PARTS}"
  "TEST_WHEEL_DIR=${wheel_dir}"
  "TEST_CMAKE=${CMAKE_COMMAND}"
  "TEST_CPACK=${CMAKE_CPACK_COMMAND}")

# One CTest test for each pytest file. They import bcresolve from the wheel.
function(bcresolve_add_pytest_files)
  get_property(command GLOBAL PROPERTY BCRESOLVE_PYTEST_COMMAND)
  get_property(environment GLOBAL PROPERTY BCRESOLVE_PYTEST_ENVIRONMENT)
  foreach(file IN LISTS ARGN)
    file(RELATIVE_PATH name "${PROJECT_SOURCE_DIR}" "${CMAKE_CURRENT_SOURCE_DIR}/${file}")
    add_test(NAME ${name} COMMAND ${command} ${name} WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
    set_tests_properties(${name} PROPERTIES
      ENVIRONMENT "${environment}" FIXTURES_REQUIRED wheel SKIP_RETURN_CODE 77 TIMEOUT 600
      LABELS slow)
  endforeach()
endfunction()

file(GLOB driver_tests CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" driver/*_test.py
  running/*_test.py)
bcresolve_add_pytest_files(${driver_tests} layers_test.py
  api_test.py triton_test.py tvm_maths_test.py tvm_test.py)
set_tests_properties(test/python/layers_test.py test/python/api_test.py
  test/python/driver/bundles_test.py test/python/driver/inputs_test.py PROPERTIES LABELS quick)

foreach(front_end tinygrad triton tvm xla)
  add_test(NAME "${front_end} writes its modules"
    COMMAND ${in_venv} -B "${PROJECT_SOURCE_DIR}/test/corpus/generate.py" ${front_end}
      "${PROJECT_BINARY_DIR}/test/corpus/modules")
  set_tests_properties("${front_end} writes its modules" PROPERTIES
    FIXTURES_SETUP corpus SKIP_RETURN_CODE 77 TIMEOUT 600 LABELS slow)
endforeach()
bcresolve_add_pytest_files(corpus/compile_test.py corpus/hosts_test.py
  corpus/occupancy_test.py corpus/code_quality_test.py corpus/values_test.py)
set_property(TEST test/python/corpus/compile_test.py test/python/corpus/hosts_test.py
  test/python/corpus/occupancy_test.py test/python/corpus/code_quality_test.py
  test/python/corpus/values_test.py APPEND PROPERTY FIXTURES_REQUIRED corpus)
set_property(TEST test/python/corpus/hosts_test.py APPEND PROPERTY FIXTURES_REQUIRED llvm-19-and-23)
