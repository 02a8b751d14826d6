find_path(HSA_INCLUDE_DIR hsa/amd_hsa_signal.h PATHS /opt/rocm/include)
find_path(LIBDRM_INCLUDE_DIR amdgpu.h PATH_SUFFIXES libdrm)
find_file(KFD_SYSFS_HEADER linux/kfd_sysfs.h)
if(NOT HSA_INCLUDE_DIR OR NOT LIBDRM_INCLUDE_DIR OR NOT KFD_SYSFS_HEADER)
  message(STATUS "Not building the mock driver: it needs the headers of HSA, libdrm and Linux 5.18 "
                 "or later (Debian: libhsa-runtime-dev libdrm-dev linux-libc-dev)")
  return()
endif()

# linux/kfd_ioctl.h includes drm/drm.h, which Debian ships only as libdrm/drm.h.
file(CONFIGURE OUTPUT include/drm/drm.h CONTENT "#include \"${LIBDRM_INCLUDE_DIR}/drm.h\"\n")

function(add_mock_module target)
  add_library(${target} MODULE ${ARGN})
  bcresolve_enable_warnings(${target})
  target_compile_definitions(${target} PRIVATE _GNU_SOURCE)
  # It is preloaded into programs that have no sanitizer's runtime.
  target_compile_options(${target} PRIVATE -fno-sanitize=all)
  target_include_directories(${target} SYSTEM PRIVATE "${HSA_INCLUDE_DIR}")
  set_target_properties(${target} PROPERTIES C_VISIBILITY_PRESET hidden)
endfunction()

add_mock_module(mock-driver
  dispatch.c gpus.c ioctls.c libc_calls.c libdrm_calls.c queue.c support.c topology.c)
target_include_directories(mock-driver SYSTEM PRIVATE
  "${LIBDRM_INCLUDE_DIR}" "${CMAKE_CURRENT_BINARY_DIR}/include")
target_link_libraries(mock-driver PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
# Both turn the names that libc_calls.c defines into wrappers or aliases.
target_compile_options(mock-driver PRIVATE -U_FORTIFY_SOURCE -U_FILE_OFFSET_BITS)

# It has its parts of LLVM inside and hidden, since HIP brings another. A sanitizer's build of the
# emulator could not be loaded there, so that build takes the plain one's.
if(BCRESOLVE_SANITIZE)
  add_custom_target(mock-emulator "${CMAKE_COMMAND}" -E copy_if_different
    "${BCRESOLVE_TEST_PARTS}/../test/mock-driver/libmock-emulator.so" "${CMAKE_CURRENT_BINARY_DIR}")
else()
  add_mock_module(mock-emulator execute.cpp)
  target_link_libraries(mock-emulator PRIVATE bcresolve_emulator ${BCRESOLVE_EMULATOR_LLVM_ARCHIVES})
  target_link_options(mock-emulator PRIVATE ${BCRESOLVE_LEAN_LINK_OPTIONS} LINKER:--exclude-libs,ALL)
endif()
add_dependencies(mock-driver mock-emulator)
