# The licences of the code that is linked in statically, copied from the packages that supplied it.

function(bcresolve_find_licence name)
  find_file(BCRESOLVE_LICENCE_${name} NAMES ${ARGN} PATHS /usr/share NO_DEFAULT_PATH
    DOC "The licence text for ${name}, to install beside the binaries")
  if(NOT BCRESOLVE_LICENCE_${name})
    message(WARNING "The licence text for ${name} was not found, so it will not be installed. "
                    "Before passing binaries on, set BCRESOLVE_LICENCE_${name} to its file.")
  endif()
endfunction()

bcresolve_find_licence(LLVM doc/llvm-${LLVM_VERSION_MAJOR}-dev/copyright
  licenses/llvm-libs/LICENSE.TXT licenses/llvm/LICENSE)
# Debian's copyright file for LLVM only refers to this text.
bcresolve_find_licence(Apache common-licenses/Apache-2.0
  licenses/llvm-libs/LICENSE.TXT licenses/llvm/LICENSE)
bcresolve_find_licence(fmt doc/libfmt-dev/copyright licenses/fmt/LICENSE)
bcresolve_find_licence(CLI11 doc/libcli11-dev/copyright
  licenses/cli11-devel/LICENSE licenses/cli11/LICENSE)

# Further arguments go to install().
function(bcresolve_install_notices destination)
  install(FILES "${PROJECT_SOURCE_DIR}/docs/notices.md" DESTINATION "${destination}" ${ARGN})
  foreach(name LLVM Apache fmt CLI11)
    if(BCRESOLVE_LICENCE_${name})
      file(REAL_PATH "${BCRESOLVE_LICENCE_${name}}" text)
      install(FILES "${text}" RENAME ${name}.txt DESTINATION "${destination}/licences" ${ARGN})
    endif()
  endforeach()
endfunction()
