/* What differs between ROCm's releases. In C, because the shim is. */
#ifndef BCRESOLVE_PLAN_RELEASE_TABLE_H
#define BCRESOLVE_PLAN_RELEASE_TABLE_H

#include <stdbool.h>

/* Files that later releases, or the copies in Triton and IREE, have dropped, and that some program
 * still asks for. */
static const struct retired_file {
  const char *stem;
  /* A switch is generated with the value in its name; any other file is served empty. */
  bool is_switch;
  /* Whether clang up to 22 refuses a folder that does not list it. */
  bool clang_wants_it;
  /* An install built by an earlier LLVM needs the real file, and an empty one would hide that. */
  unsigned first_llvm_without;
  /* Whether only those copies go without it. */
  bool is_in_every_release;
} retired_files[] = {
    {"opencl", false, true, 0, true},
    {"hc", false, false, 0, false},
    {"irif", false, false, 0, false},
    {"hip", false, true, 19, false},
    {"oclc_daz_opt_off", true, true, 0, false},
    {"oclc_daz_opt_on", true, true, 0, false},
    {"oclc_correctly_rounded_sqrt_off", true, true, 0, false},
    {"oclc_correctly_rounded_sqrt_on", true, true, 0, false},
};

/* From this LLVM on, ockl's heap needs counters that no HIP up to this one sets. */
enum { FIRST_LLVM_WITH_HEAP_COUNTERS = 23, LAST_HIP_WITHOUT_MAJOR = 7, LAST_HIP_WITHOUT_MINOR = 2 };

/* Releases, oldest first, by the LLVM that AMD built them with. */
static const struct rocm_releases {
  unsigned first_llvm;
  /* The last ROCm of the row, and the HIP that came with it. After 7.2 the two numbers part. */
  unsigned rocm_major, rocm_minor;
  unsigned hip_major, hip_minor;
  /* Code object versions: one that is safe, and the newest that the runtime loads. A release ships
   * a version's file before that: 5.2 has the file for version 5, and refuses such code objects. */
  unsigned safe_version, newest_version;
  bool loads_generic_targets;
} rocm_releases[] = {
    {0, 5, 4, 5, 4, 4, 4, false},   {16, 5, 6, 5, 6, 4, 5, false}, {17, 6, 1, 6, 1, 5, 5, false},
    {18, 6, 3, 6, 3, 5, 6, false},  {19, 6, 4, 6, 4, 5, 6, true},  {20, 7, 2, 7, 2, 5, 6, true},
    {23, 10, 1, 7, 16, 5, 6, true},
};

#endif
