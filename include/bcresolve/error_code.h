/* The kinds of failure and of warning, shared by the C and the C++ API. */
#ifndef BCRESOLVE_ERROR_CODE_H
#define BCRESOLVE_ERROR_CODE_H

/* Values never change; later releases may add more. */
typedef enum bcr_error_code {
  BCR_OK = 0,
  /* A null pointer, or a value out of range. */
  BCR_ERROR_INVALID_ARGUMENT = 1,
  /* The text is not a target ID. */
  BCR_ERROR_INVALID_TARGET = 2,
  /* No target was given, and neither the module nor the machine names exactly one. */
  BCR_ERROR_NO_TARGET = 3,
  /* There are no device libraries in any place searched. */
  BCR_ERROR_NOT_FOUND = 4,
  /* The libraries, or the LLVM in use, do not know the processor. */
  BCR_ERROR_UNSUPPORTED_TARGET = 5,
  /* The install lacks a file that the request needs. */
  BCR_ERROR_MISSING_FILE = 6,
  /* The libraries were written by a newer LLVM than the one that must read them. */
  BCR_ERROR_INCOMPATIBLE_LLVM = 7,
  /* A library cannot be read, or does not hold what its name says. */
  BCR_ERROR_DAMAGED_LIBRARY = 8,
  /* The module is not valid LLVM IR for an AMD GPU. */
  BCR_ERROR_INVALID_MODULE = 9,
  /* The options, the target and the module contradict each other. */
  BCR_ERROR_CONFLICT = 10,
  BCR_ERROR_UNDEFINED_SYMBOL = 11,
  /* The module reaches a function that the processor cannot run. */
  BCR_ERROR_UNSUPPORTED_FUNCTION = 12,
  BCR_ERROR_CODE_GENERATION = 13,
  /* A child program is missing, died, or ran out of time. */
  BCR_ERROR_CHILD_PROCESS = 14,
  BCR_ERROR_IO = 15,
  /* A warning, under the strict option. */
  BCR_ERROR_STRICT = 16,
  BCR_ERROR_OUT_OF_MEMORY = 17,
  /* A fault in this library. */
  BCR_ERROR_INTERNAL = 18,
  /* The caller has cancelled the job. */
  BCR_ERROR_CANCELLED = 19,
  /* A running kernel did what it must not: it left its memory, trapped or could not finish. */
  BCR_ERROR_KERNEL_FAULT = 20,
  /* The emulator does not have the processor, or an instruction that the kernel reached. */
  BCR_ERROR_NOT_EMULATED = 21,
  /* clang has found an error in HIP or OpenCL source. */
  BCR_ERROR_SOURCE = 22
} bcr_error_code;

/* Values never change; later releases may add more. */
typedef enum bcr_warning_code {
  BCR_WARNING_NONE = 0,
  /* A variable that should name ROCm is set wrongly, or leads to nothing that serves. */
  BCR_WARNING_PATH_VARIABLE = 1,
  /* Two variables name different installs. */
  BCR_WARNING_VARIABLES_DISAGREE = 2,
  /* An install that comes earlier in the search is damaged or cannot be read. */
  BCR_WARNING_INSTALL_PASSED_OVER = 3,
  /* A control file, whose value is right, comes from another release than the libraries beside it.
   */
  BCR_WARNING_MIXED_RELEASES = 4,
  /* The libraries are older than the processor. */
  BCR_WARNING_LIBRARIES_PREDATE_TARGET = 5,
  /* The LLVM that was named rejects the libraries' data layout. */
  BCR_WARNING_OLD_DATA_LAYOUT = 6,
  /* An option has no effect with this target or language. */
  BCR_WARNING_OPTION_IGNORED = 7,
  /* The module asks for a target feature that LLVM does not know. */
  BCR_WARNING_UNKNOWN_FEATURE = 8,
  /* The linked module uses a symbol that nothing defines. */
  BCR_WARNING_UNDEFINED_SYMBOL = 9,
  /* The output is IR of a later LLVM than the one that was named. */
  BCR_WARNING_OUTPUT_TOO_NEW = 10,
  /* The install's runtime may not load this code object version. */
  BCR_WARNING_CODE_OBJECT_VERSION = 11,
  /* LLVM's back end or its linker has warned. */
  BCR_WARNING_CODE_GENERATION = 12,
  /* The libraries and the HIP runtime come from releases that are far apart. */
  BCR_WARNING_RUNTIME_MISMATCH = 13,
  /* There is no ld.lld for other tools to use. */
  BCR_WARNING_NO_LINKER = 14,
  /* HSA_OVERRIDE_GFX_VERSION is malformed, or names an unsuitable chip. */
  BCR_WARNING_GPU_OVERRIDE = 15,
  /* A GPU is hidden, has no name, or is not seen by HIP. */
  BCR_WARNING_GPU_UNUSABLE = 16,
  /* The driver's device files are absent or cannot be opened. */
  BCR_WARNING_DEVICE_ACCESS = 17,
  /* A GPU lacks PCIe atomics, which printf and malloc in a kernel need. */
  BCR_WARNING_NO_PCIE_ATOMICS = 18,
  /* Not given: inexact maths for want of ocml is an error. */
  BCR_WARNING_INEXACT_MATH = 19,
  /* The cache's folder cannot be trusted, and is not used. */
  BCR_WARNING_CACHE_REFUSED = 20,
  /* A module's debug information is broken, or in a form that this LLVM cannot read. */
  BCR_WARNING_DEBUG_INFO_DROPPED = 21,
  /* clang has warned of something in HIP or OpenCL source. */
  BCR_WARNING_SOURCE = 22
} bcr_warning_code;

#endif
