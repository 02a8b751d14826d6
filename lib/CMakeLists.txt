# Everything from a target ID to a linked module. It needs nothing but LLVM.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS core/*.cpp)
add_library(bcresolve_core STATIC ${sources})
bcresolve_enable_warnings(bcresolve_core)
target_compile_options(bcresolve_core PRIVATE -fno-rtti)
target_include_directories(bcresolve_core PUBLIC core "${PROJECT_SOURCE_DIR}/include")
target_link_libraries(bcresolve_core PUBLIC bcresolve_llvm_headers)
set_target_properties(bcresolve_core PROPERTIES
  CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
bcresolve_compile_by_folder(bcresolve_core)
if(PROJECT_IS_TOP_LEVEL)
  # Only tests link it here, and the tests' host builds compile it as a user's build does.
  set_target_properties(bcresolve_llvm PROPERTIES
    SOURCES $<TARGET_OBJECTS:bcresolve_core> LINKER_LANGUAGE CXX)
endif()

# The parts that only libbcresolve.so and the worker have, and that may rely on their own LLVM release.
file(GLOB sources CONFIGURE_DEPENDS
  checks/*.cpp driver/*.cpp export/*.cpp launch/*.cpp object/*.cpp os/*.cpp protocol/*.cpp)
add_library(bcresolve_services STATIC ${sources})
target_include_directories(bcresolve_services PUBLIC .)
bcresolve_enable_warnings(bcresolve_services)
target_compile_options(bcresolve_services PRIVATE -fno-rtti)
bcresolve_compile_by_folder(bcresolve_services)
target_link_libraries(bcresolve_services PUBLIC bcresolve_core Threads::Threads)

# Those, with an LLVM of their own: the static libraries, even where LLVM has a shared one.
add_library(bcresolve_static_services INTERFACE)
target_link_libraries(bcresolve_static_services INTERFACE bcresolve_services bcresolve_core
  LLVMBinaryFormat LLVMBitReader LLVMLinker LLVMObject LLVMTransformUtils)

set(worker_llvm "")
set(worker_clang "")
if(LLVM_LINK_LLVM_DYLIB)
  get_target_property(worker_llvm LLVM LOCATION)
  file(REAL_PATH "${worker_llvm}" worker_llvm)
  if(BCRESOLVE_SOURCE)
    file(REAL_PATH "${BCRESOLVE_CLANG_LIBRARY}" worker_clang)
  endif()
endif()
target_compile_definitions(bcresolve_services PRIVATE BCRESOLVE_WORKER_LLVM="${worker_llvm}"
  BCRESOLVE_WORKER_CLANG="${worker_clang}" BCRESOLVE_HAS_SOURCE=$<BOOL:${BCRESOLVE_SOURCE}>)

file(READ checks/test_kernel.ll test_kernel)
file(CONFIGURE OUTPUT generated/test_kernel.ll.inc CONTENT "R\"ir(@test_kernel@)ir\"\n" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS checks/test_kernel.ll)
target_include_directories(bcresolve_services PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/generated")

file(GLOB sources CONFIGURE_DEPENDS capi/*.cpp)
add_library(bcresolve SHARED ${sources})
add_library(bcresolve::bcresolve ALIAS bcresolve)
bcresolve_enable_warnings(bcresolve)
target_compile_options(bcresolve PRIVATE -fno-rtti)
bcresolve_compile_by_folder(bcresolve)
target_compile_definitions(bcresolve PRIVATE
  BCRESOLVE_LIB_TO_CHILDREN="${BCRESOLVE_LIB_TO_CHILDREN}")
target_include_directories(bcresolve PUBLIC
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
target_link_libraries(bcresolve PRIVATE bcresolve_static_services ${CMAKE_DL_LIBS})
# The version script hides LLVM, so that the library loads beside any other.
target_link_options(bcresolve PRIVATE ${BCRESOLVE_LEAN_LINK_OPTIONS}
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/capi/exports.map")
# LLVM never frees its globals, so each unloading would leak them. Its own libLLVM.so stays too.
target_link_options(bcresolve PRIVATE LINKER:-z,nodelete)
set_target_properties(bcresolve PROPERTIES
  VERSION ${PROJECT_VERSION}
  SOVERSION 0
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${BCRESOLVE_LIBDIR}"
  LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/capi/exports.map")
add_dependencies(bcresolve bcresolve-worker bcresolve-launcher)
if(BCRESOLVE_SOURCE)
  add_dependencies(bcresolve bcresolve-source)
endif()

add_subdirectory(emulator)
add_subdirectory(shim)
