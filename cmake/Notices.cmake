# This project's licence, which is LLVM's, and those of the code that is linked in statically or
# built in. The texts are copied from the packages that supplied that code.

# conda leaves a package's licences in its cache, and records where that is.
function(bcresolve_conda_licence_folder result package)
  set(${result} "" PARENT_SCOPE)
  file(GLOB records "${LLVM_INSTALL_PREFIX}/conda-meta/${package}-[0-9]*.json")
  foreach(record IN LISTS records)
    file(READ "${record}" json)
    string(JSON folder GET "${json}" extracted_package_dir)
    set(${result} "${folder}/info/licenses" "${LLVM_INSTALL_PREFIX}/share" PARENT_SCOPE)
  endforeach()
endfunction()

# The further arguments are the text's places, under /usr/share or in the conda package.
function(bcresolve_find_licence name conda_package)
  bcresolve_conda_licence_folder(folders ${conda_package})
  if(NOT folders)
    set(folders /usr/share)
  endif()
  find_file(BCRESOLVE_LICENCE_${name} NAMES ${ARGN} PATHS ${folders} NO_DEFAULT_PATH
    DOC "The licence text for ${name}, to install beside the binaries")
  bcresolve_add_licence(${name})
endfunction()

function(bcresolve_add_licence name)
  if(BCRESOLVE_LICENCE_${name})
    set_property(GLOBAL APPEND PROPERTY BCRESOLVE_LICENCES ${name})
  else()
    message(WARNING "The licence text for ${name} was not found, so it will not be installed. "
                    "Before passing binaries on, set BCRESOLVE_LICENCE_${name} to its file.")
  endif()
endfunction()

set(llvm_texts llvm/LICENSE.TXT licenses/llvm-libs/LICENSE.TXT licenses/llvm/LICENSE)
bcresolve_find_licence(LLVM llvmdev doc/llvm-${LLVM_VERSION_MAJOR}-dev/copyright ${llvm_texts})
# Debian's copyright file for LLVM only refers to this text.
bcresolve_find_licence(Apache llvmdev common-licenses/Apache-2.0 ${llvm_texts})
if(BCRESOLVE_BUILT_IN)
  bcresolve_add_licence(ROCm)
endif()
if(BCRESOLVE_SOURCE AND BCRESOLVE_HIP_HEADER_FROM)
  bcresolve_add_licence(HIP)
endif()
if(BCRESOLVE_BUILD_TOOLS)
  bcresolve_find_licence(fmt fmt doc/libfmt-dev/copyright licenses/fmt/LICENSE LICENSE)
  bcresolve_find_licence(CLI11 cli11 doc/libcli11-dev/copyright
    licenses/cli11-devel/LICENSE licenses/cli11/LICENSE LICENSE)
endif()
if(BCRESOLVE_PORTABLE)
  bcresolve_find_licence(zlib zlib doc/zlib1g-dev/copyright LICENSE)
  bcresolve_find_licence(zstd zstd-static doc/libzstd-dev/copyright LICENSE)
  bcresolve_find_licence(GCC libstdcxx
    doc/libstdc++6/copyright licenses/libstdc++/RUNTIME.LIBRARY.EXCEPTION)
endif()

# Further arguments go to install().
function(bcresolve_install_notices destination)
  install(FILES "${PROJECT_SOURCE_DIR}/LICENSE" "${PROJECT_SOURCE_DIR}/docs/notices.md"
    DESTINATION "${destination}" ${ARGN})
  get_property(names GLOBAL PROPERTY BCRESOLVE_LICENCES)
  foreach(name IN LISTS names)
    file(REAL_PATH "${BCRESOLVE_LICENCE_${name}}" text)
    install(FILES "${text}" RENAME ${name}.txt DESTINATION "${destination}/licences" ${ARGN})
  endforeach()
endfunction()
