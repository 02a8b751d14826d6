add_library(bcresolve_cli OBJECT
  arguments.cpp commands.cpp console.cpp json_document.cpp program.cpp run.cpp
  views.cpp)
bcresolve_enable_warnings(bcresolve_cli)
# For one header, support/write_all.h. All else comes through the C API.
target_include_directories(bcresolve_cli PRIVATE "${PROJECT_SOURCE_DIR}/lib/core")
target_compile_definitions(bcresolve_cli PRIVATE
  BCRESOLVE_BIN_TO_SHIM="${BCRESOLVE_BIN_TO_LIB}/$<TARGET_FILE_NAME:bcresolve-shim>")
target_link_libraries(bcresolve_cli
  PUBLIC bcresolve::bcresolve
  PRIVATE CLI11::CLI11 fmt::fmt-header-only bcresolve_llvm_headers LLVMSupport)

function(add_command_program name source)
  add_executable(${name}-program ${source})
  bcresolve_enable_warnings(${name}-program)
  target_link_libraries(${name}-program PRIVATE bcresolve_cli)
  target_link_options(${name}-program PRIVATE ${BCRESOLVE_LEAN_LINK_OPTIONS})
  set_target_properties(${name}-program PROPERTIES
    OUTPUT_NAME ${name}
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${BCRESOLVE_BINDIR}"
    BUILD_WITH_INSTALL_RPATH ON
    INSTALL_RPATH "$ORIGIN/${BCRESOLVE_BIN_TO_LIB}")
  install(TARGETS ${name}-program RUNTIME DESTINATION "${BCRESOLVE_BINDIR}")
endfunction()

add_command_program(bcresolve bcresolve.cpp)
add_command_program(bcresolve-ls bcresolve_ls.cpp)
add_dependencies(bcresolve-program bcresolve-shim)
