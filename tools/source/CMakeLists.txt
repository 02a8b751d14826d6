# bcresolve-source, and the headers that it reads.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
# Apart from the program, because the wheel links the same objects with a static clang.
add_library(bcresolve_source_objects OBJECT ${sources})
bcresolve_enable_warnings(bcresolve_source_objects)
bcresolve_compile_by_folder(bcresolve_source_objects)
target_include_directories(bcresolve_source_objects PRIVATE ..)
target_link_libraries(bcresolve_source_objects PUBLIC bcresolve_services)
target_compile_options(bcresolve_source_objects PUBLIC -fno-rtti)

function(bcresolve_link_static_source target)
  # By path, because clang's CMake package needs all of clang's tools, and would bring libLLVM along.
  set(archives CodeGen Frontend Driver Options Parse Serialization Sema Analysis
    AnalysisLifetimeSafety APINotes Edit ASTMatchers AST Lex Support Basic)
  list(TRANSFORM archives REPLACE ".+" "${LLVM_LIBRARY_DIR}/libclang\\0.a")
  llvm_map_components_to_libnames(llvm_archives BitWriter Coverage FrontendDriver FrontendHLSL
    FrontendOpenMP FrontendOffloading Linker Object Option ProfileData WindowsDriver Plugins)
  target_link_libraries(${target} PRIVATE bcresolve_source_objects bcresolve_services bcresolve_core
    "$<LINK_GROUP:RESCAN,${archives}>" ${llvm_archives})
  target_link_options(${target} PRIVATE ${BCRESOLVE_LEAN_LINK_OPTIONS})
  set_target_properties(${target} PROPERTIES INSTALL_RPATH_USE_LINK_PATH OFF)
endfunction()

bcresolve_add_child_program(bcresolve-source)
if(LLVM_LINK_LLVM_DYLIB)
  target_link_libraries(bcresolve-source PRIVATE bcresolve_source_objects
    "${BCRESOLVE_CLANG_LIBRARY}" LLVM)
  bcresolve_find_system_llvm_unaided(bcresolve-source)
else()
  bcresolve_link_static_source(bcresolve-source)
endif()

# Of clang's own headers, those of the languages. The rest are for the instructions of CPUs.
set(clang_headers "${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}/include")
set(patterns opencl-c-base.h std*.h __std*.h *float*.h limits.h inttypes.h cuda_wrappers
  __clang_cuda_complex_builtins.h)
list(TRANSFORM patterns PREPEND "${clang_headers}/")
file(GLOB wanted ${patterns})
set(headers "${PROJECT_BINARY_DIR}/${BCRESOLVE_CHILD_DIR}/include")
file(COPY ${wanted} DESTINATION "${headers}")
install(DIRECTORY "${headers}" DESTINATION "${BCRESOLVE_CHILD_DIR}")

if(BCRESOLVE_HIP_HEADER_FROM)
  add_custom_command(TARGET bcresolve-source POST_BUILD
    COMMAND bcresolve-source "${BCRESOLVE_HIP_HEADER_FROM}" "${headers}/hiprtc_runtime.h" VERBATIM)
else()
  file(REMOVE "${headers}/hiprtc_runtime.h")
endif()
