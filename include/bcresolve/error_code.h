/* The kinds of failure, shared by the C and the C++ API. */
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
  BCR_ERROR_INTERNAL = 18
} bcr_error_code;

#endif
