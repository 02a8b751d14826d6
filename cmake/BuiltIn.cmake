# The built-in device libraries: a copy of AMD's, which the search tries last.
option(BCRESOLVE_BUILT_IN "Install a copy of AMD's device libraries, for machines that have none"
  ${PROJECT_IS_TOP_LEVEL})
set(BCRESOLVE_BUILT_IN_FROM "" CACHE PATH
  "A folder of device libraries to build in, in place of conda-forge's")

# Shaped like a conda prefix. The build tree has it at the same place as the installed one.
file(RELATIVE_PATH data_dir "${CMAKE_INSTALL_PREFIX}" "${CMAKE_INSTALL_FULL_DATADIR}")
set(BCRESOLVE_BUILT_IN_DIR "${data_dir}/bcresolve/rocm")
file(RELATIVE_PATH BCRESOLVE_LIB_TO_BUILT_IN "/${BCRESOLVE_LIBDIR}" "/${BCRESOLVE_BUILT_IN_DIR}")
set(built_in_root "${PROJECT_BINARY_DIR}/${BCRESOLVE_BUILT_IN_DIR}")

function(bcresolve_fail_without_built_in problem)
  message(FATAL_ERROR "${problem}\nThere are two ways to go on:\n"
    "  -DBCRESOLVE_BUILT_IN_FROM=DIR  takes them from a ROCm, or from the folder of its ocml.bc\n"
    "  -DBCRESOLVE_BUILT_IN=OFF       builds without them\n"
    "With pip, write those as --config-settings=cmake.define.NAME=VALUE.")
endfunction()

function(bcresolve_fetch_built_in result package)
  set(parts "${PROJECT_BINARY_DIR}/parts")
  set(${result} "${parts}/${package}" PARENT_SCOPE)
  if(EXISTS "${parts}/${package}")
    return()
  endif()
  message(STATUS "Fetching ${package} from conda-forge")
  find_package(Python QUIET COMPONENTS Interpreter)
  set(log "Python 3 was not found.")
  if(Python_FOUND)
    execute_process(
      COMMAND "${Python_EXECUTABLE}" "${PROJECT_SOURCE_DIR}/cmake/conda_fetch.py" "${parts}" ${package}
      OUTPUT_VARIABLE log ERROR_VARIABLE log)
  endif()
  if(NOT EXISTS "${parts}/${package}")
    message(NOTICE "${log}")
    bcresolve_fail_without_built_in("AMD's device libraries cannot be fetched from conda-forge, \
which needs a network and Python.")
  endif()
endfunction()

function(bcresolve_copy_built_in source)
  file(GLOB ocml "${source}/ocml.bc" "${source}/amdgcn/bitcode/ocml.bc"
    "${source}/lib*/amdgcn/bitcode/ocml.bc")
  if(NOT ocml)
    bcresolve_fail_without_built_in("There are no device libraries (ocml.bc) in ${source}.")
  endif()
  list(GET ocml 0 ocml)
  cmake_path(GET ocml PARENT_PATH folder)
  file(GLOB names RELATIVE "${folder}" "${folder}/*.bc")
  # Files of two releases must never meet, and those that stay the same keep their times.
  set(bitcode "${built_in_root}/lib/amdgcn/bitcode")
  file(GLOB_RECURSE stale "${built_in_root}/*")
  foreach(name IN LISTS names)
    configure_file("${folder}/${name}" "${bitcode}/${name}" COPYONLY NO_SOURCE_PERMISSIONS)
    list(REMOVE_ITEM stale "${bitcode}/${name}")
  endforeach()
  if(stale)
    file(REMOVE ${stale})
  endif()

  file(REAL_PATH "${folder}" real_folder)
  if(real_folder MATCHES "rocm-(device-libs-)?([0-9]+\\.[0-9]+\\.[0-9]+)")
    file(WRITE "${built_in_root}/.info/version" "${CMAKE_MATCH_2}\n")
  endif()
  if(NOT BCRESOLVE_LICENCE_ROCm)
    find_file(BCRESOLVE_LICENCE_ROCm NO_CACHE NO_DEFAULT_PATH
      NAMES ROCm-Device-Libs/LICENSE.TXT rocm-device-libs/LICENSE.TXT rocm-device-libs/copyright
      PATHS "${folder}/../../share/doc" "${folder}/../../../share/doc"
        "${folder}/../../../../share/doc")
  endif()
  set(BCRESOLVE_LICENCE_ROCm "${BCRESOLVE_LICENCE_ROCm}" PARENT_SCOPE)
endfunction()

# Further arguments go to install().
function(bcresolve_install_built_in prefix)
  if(BCRESOLVE_BUILT_IN)
    install(DIRECTORY "${built_in_root}/" DESTINATION "${prefix}${BCRESOLVE_BUILT_IN_DIR}" ${ARGN})
  endif()
endfunction()

if(NOT BCRESOLVE_BUILT_IN)
  file(REMOVE_RECURSE "${built_in_root}")
elseif(BCRESOLVE_BUILT_IN_FROM)
  bcresolve_copy_built_in("${BCRESOLVE_BUILT_IN_FROM}")
else()
  bcresolve_fetch_built_in(fetched rocm-device-libs-6.4.3)
  bcresolve_copy_built_in("${fetched}")
endif()
