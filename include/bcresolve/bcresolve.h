/* libbcresolve: finds, links and verifies AMD's ROCm device libraries. C99.
 *
 * Errors     A function that can fail returns NULL on success, else an error that the caller
 *            releases with bcr_error_destroy(). On failure its `out` handle is set to NULL.
 * Ownership  The caller owns each handle that it gets through an `out` parameter, and releases it
 *            with the matching destroy function, in any order. A `const` result belongs to the
 *            handle that it came from, and lives as long. Arguments are copied, never kept.
 * NULL       A destroy function ignores NULL. A getter given NULL, or an index out of range,
 *            returns NULL or 0.
 * Threads    Any number of threads may use one handle through `const` pointers.
 * The host   Nothing here prints (unless BCRESOLVE_DEBUG is set), exits, or installs a signal
 *            handler. The library's own LLVM is hidden, so the host may have any other. The host
 *            may fork at any time, and the child may go on using the handles.
 *
 * A `target` is a target ID such as "gfx90a" or "gfx908:sramecc+:xnack-", or a product's name such
 * as "MI300X". NULL means the module's own target-cpu, else that of the machine's GPUs, which must
 * then all be alike. */
#ifndef BCRESOLVE_BCRESOLVE_H
#define BCRESOLVE_BCRESOLVE_H

#include <bcresolve/error_code.h>
#include <bcresolve/version.h>
#include <stdbool.h>
#include <stddef.h>

#define BCR_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

typedef struct bcr_error bcr_error;
typedef struct bcr_report bcr_report;
typedef struct bcr_options bcr_options;
typedef struct bcr_resolver bcr_resolver;
typedef struct bcr_module bcr_module;
typedef struct bcr_plan bcr_plan;
typedef struct bcr_job bcr_job;
typedef struct bcr_kernel bcr_kernel;
typedef struct bcr_output bcr_output;
typedef struct bcr_launch bcr_launch;
typedef struct bcr_result bcr_result;
typedef struct bcr_verdict bcr_verdict;
typedef struct bcr_installs bcr_installs;
typedef struct bcr_gpus bcr_gpus;
typedef struct bcr_targets bcr_targets;

/* This library's version, such as "0.2.0". */
BCR_API const char *bcr_version(void);
/* The LLVM major that it reads and writes bitcode with. */
BCR_API unsigned bcr_llvm_major(void);

/* ---- Errors and reports ---------------------------------------------------------------------- */

BCR_API bcr_error_code bcr_error_get_code(const bcr_error *error);
/* The cause, in one line. */
BCR_API const char *bcr_error_message(const bcr_error *error);
/* The next step. */
BCR_API const char *bcr_error_fix(const bcr_error *error);
/* The cause, the evidence and the next step, on several lines: what to show a user. */
BCR_API const char *bcr_error_text(const bcr_error *error);
BCR_API const bcr_report *bcr_error_report(const bcr_error *error);
BCR_API void bcr_error_destroy(bcr_error *error);

/* For a host's report of a crash: the control file that this thread is reading, or NULL. Modules
 * are read only by workers. Its size goes to `size` unless that is NULL. Safe in a signal handler.
 */
BCR_API const char *bcr_file_being_read(size_t *size);

/* Every result and every error has a report of how it came about. */
BCR_API size_t bcr_report_warning_count(const bcr_report *report);
/* In the form of bcr_error_text(). */
BCR_API const char *bcr_report_warning(const bcr_report *report, size_t index);
BCR_API bcr_warning_code bcr_report_warning_code(const bcr_report *report, size_t index);
/* Each step of the search, and the reason for each file. */
BCR_API const char *bcr_report_explanation(const bcr_report *report);
/* With BCR_SWITCH_TIMING, the time that an output's steps took, one on each line; else NULL. */
BCR_API const char *bcr_report_timing(const bcr_report *report);
/* The whole result or error as one JSON object. Later releases only add keys. */
BCR_API const char *bcr_report_json(const bcr_report *report);

/* ---- Options --------------------------------------------------------------------------------- */

typedef enum bcr_language {
  BCR_LANGUAGE_HIP = 0,
  BCR_LANGUAGE_OPENCL = 1,
  BCR_LANGUAGE_OPENMP = 2
} bcr_language;

typedef enum bcr_switch {
  /* Flush f32 denormals to zero. By default as the module says, else as clang does. */
  BCR_SWITCH_DAZ = 0,
  BCR_SWITCH_FINITE_ONLY = 1,
  BCR_SWITCH_UNSAFE_MATH = 2,
  /* On by default, except for OpenCL. */
  BCR_SWITCH_CORRECTLY_ROUNDED_SQRT = 3,
  /* Link AddressSanitizer's runtime. */
  BCR_SWITCH_ASAN = 4,
  /* Fail on any warning. */
  BCR_SWITCH_STRICT = 5,
  /* A verdict is not ok unless a kernel ran on a GPU. */
  BCR_SWITCH_REQUIRE_GPU = 6,
  /* On: bcr_link() also supplies C's names, such as sinf and printf, as bcr_compile() does. Off:
   * neither those nor LLVM's maths intrinsics become calls to the libraries. */
  BCR_SWITCH_LOWER_MATH = 7,
  /* Compile much sooner, to a kernel that may use more registers. It has no effect at level 0. */
  BCR_SWITCH_QUICK = 8,
  /* Try the libraries that came with this one, after all others. On unless BCRESOLVE_BUILT_IN=0. */
  BCR_SWITCH_BUILT_IN = 9,
  /* Let the module's own multiplies and adds be fused, or none. By default, as each says. */
  BCR_SWITCH_FP_CONTRACT = 10,
  /* Measure the steps of a job, for bcr_report_timing(). */
  BCR_SWITCH_TIMING = 11
} bcr_switch;

/* How messages name an option: bcr_options_set_wave_size, --wave or wave_size=. */
typedef enum bcr_spelling {
  BCR_SPELLING_C = 0,
  BCR_SPELLING_COMMAND = 1,
  BCR_SPELLING_PYTHON = 2
} bcr_spelling;

BCR_API bcr_error *bcr_options_create(bcr_options **out);
BCR_API void bcr_options_destroy(bcr_options *options);

/* Sets any option by the name that Python has for it, such as "wave_size", "jobs" or "save_temps".
 * A switch takes "0" or "1". A NULL value restores the default. */
BCR_API bcr_error *bcr_options_set(bcr_options *options, const char *name, const char *value);

typedef enum bcr_option_fact {
  BCR_OPTION_NAME = 0,
  /* Its flags on the command line, with spaces between them. */
  BCR_OPTION_FLAGS = 1,
  /* What follows a flag, such as "DIR" or "32|64"; empty for a switch. */
  BCR_OPTION_VALUE = 2,
  /* Its heading in --help, the commands that take it, and what --help says. */
  BCR_OPTION_GROUP = 3,
  BCR_OPTION_COMMANDS = 4,
  BCR_OPTION_HELP = 5
} bcr_option_fact;

/* For a program that offers the options to its own users. NULL past the last option. */
BCR_API const char *bcr_option_get(size_t index, bcr_option_fact fact);

/* For each path, NULL restores the default. */

/* Search this bitcode folder, or this root, and no other place. The folder wins over the root. */
BCR_API bcr_error *bcr_options_set_device_lib_path(bcr_options *options, const char *path);
BCR_API bcr_error *bcr_options_set_rocm_path(bcr_options *options, const char *path);
/* A prefix for every usual place, such as /opt and /sys. Default: BCRESOLVE_SYSROOT. */
BCR_API bcr_error *bcr_options_set_sysroot(bcr_options *options, const char *path);
/* The libamdhip64.so to launch with. Default: searched for. */
BCR_API bcr_error *bcr_options_set_hip_library(bcr_options *options, const char *path);
/* Keep compiled code in this folder. Default: BCRESOLVE_CACHE_DIR, else none is kept on disk. */
BCR_API bcr_error *bcr_options_set_cache_dir(bcr_options *options, const char *path);
/* NAME=VALUE strings and then NULL, in place of the process's environment, for the search and for
 * child programs. NULL restores the default. */
BCR_API bcr_error *bcr_options_set_environment(bcr_options *options, const char *const *entries);

/* For each number, 0 restores the default. */

/* The LLVM that will read the files. Default: BCRESOLVE_LLVM, else any. */
BCR_API bcr_error *bcr_options_set_llvm_major(bcr_options *options, unsigned major);
/* 32 or 64. Default: the module's, else the processor's. */
BCR_API bcr_error *bcr_options_set_wave_size(bcr_options *options, unsigned size);
/* 4, 5 or 6. Default: the module's, else one that the chosen ROCm's runtime loads. */
BCR_API bcr_error *bcr_options_set_code_object_version(bcr_options *options, unsigned version);
/* The time limit of each launch or other call into HIP (default 60), and of bcr_compile() (default
 * 3600). */
BCR_API bcr_error *bcr_options_set_timeout(bcr_options *options, double seconds);

/* More of LLVM's target features, such as "+cumode,-tgsplit". NULL means none. */
BCR_API bcr_error *bcr_options_set_features(bcr_options *options, const char *features);
BCR_API bcr_error *bcr_options_set_language(bcr_options *options, bcr_language language);
BCR_API bcr_error *bcr_options_set_switch(bcr_options *options, bcr_switch which, bool on);
BCR_API bcr_error *bcr_options_set_spelling(bcr_options *options, bcr_spelling spelling);

/* ---- Resolvers and modules ------------------------------------------------------------------- */

/* A resolver takes a copy of `options`, which may be NULL, and of the environment. It remembers
 * the libraries that it has read, and its workers stay for a minute, so keep one for many
 * links and compiles. */
BCR_API bcr_error *bcr_resolver_create(const bcr_options *options, bcr_resolver **out);
BCR_API void bcr_resolver_destroy(bcr_resolver *resolver);

/* A module is LLVM bitcode or text or, where a function says so, another file. It is parsed, and so
 * checked, each time that it is used, and is never changed. `name` is for messages, and may be
 * NULL. */
BCR_API bcr_error *bcr_module_from_file(const char *path, bcr_module **out);
BCR_API bcr_error *bcr_module_from_memory(const void *data, size_t size, const char *name,
                                          bcr_module **out);
BCR_API void bcr_module_destroy(bcr_module *module);

/* Makes it HIP or OpenCL source, as a file whose name ends in .hip or .cl already is. Source from
 * memory can read no file but those in its include folders. */
BCR_API bcr_error *bcr_module_set_language(bcr_module *module, bcr_language language);
BCR_API bool bcr_module_is_source(const bcr_module *module);
/* For source, as clang's -I, -D ("NAME" or "NAME=VALUE") and -std. */
BCR_API bcr_error *bcr_module_add_include_dir(bcr_module *module, const char *path);
BCR_API bcr_error *bcr_module_add_define(bcr_module *module, const char *definition);
BCR_API bcr_error *bcr_module_set_std(bcr_module *module, const char *standard);
/* What an #include of `name` gives. It is copied. */
BCR_API bcr_error *bcr_module_add_header(bcr_module *module, const char *name, const void *data,
                                         size_t size);
/* The C++ name of a kernel or variable, such as "scale<float>". It is instantiated, and
 * bcr_output_symbol gives its symbol. */
BCR_API bcr_error *bcr_module_add_name_expression(bcr_module *module, const char *expression);

/* ---- Resolve --------------------------------------------------------------------------------- */

/* Chooses an install and the files that `module` needs of it. With a NULL module, the files are
 * those that clang would link. A control file that the install lacks is generated in a cache. */
BCR_API bcr_error *bcr_resolve(const bcr_resolver *resolver, const char *target,
                               const bcr_module *module, bcr_plan **out);
BCR_API void bcr_plan_destroy(bcr_plan *plan);

/* The canonical target ID, and its processor alone. */
BCR_API const char *bcr_plan_target(const bcr_plan *plan);
BCR_API const char *bcr_plan_processor(const bcr_plan *plan);
/* Code must be generated with this wave size and this version, and launched to suit. If the kernels
 * of a module differ in their wave size, it is the first one's. */
BCR_API unsigned bcr_plan_wave_size(const bcr_plan *plan);
BCR_API unsigned bcr_plan_code_object_version(const bcr_plan *plan);
/* The install's bitcode folder; NULL if the module needs no library and there is no ROCm. */
BCR_API const char *bcr_plan_directory(const bcr_plan *plan);
/* For a cache key of your own: it changes whenever the libraries, LLVM, this library, the target or
 * an option could change the code. It leaves the module out. */
BCR_API const char *bcr_plan_fingerprint(const bcr_plan *plan);

/* The files, in link order. */
BCR_API size_t bcr_plan_file_count(const bcr_plan *plan);
BCR_API const char *bcr_plan_file_name(const bcr_plan *plan, size_t index);
/* Absolute. NULL for a generated file in the plan of an output or a verdict, which needs none. */
BCR_API const char *bcr_plan_file_path(const bcr_plan *plan, size_t index);
BCR_API const char *bcr_plan_file_reason(const bcr_plan *plan, size_t index);
BCR_API bool bcr_plan_file_is_generated(const bcr_plan *plan, size_t index);
BCR_API const bcr_report *bcr_plan_report(const bcr_plan *plan);

/* ---- Link and compile ------------------------------------------------------------------------ */

typedef enum bcr_product {
  BCR_PRODUCT_BITCODE = 0,
  BCR_PRODUCT_IR_TEXT = 1,
  /* With several targets, a clang offload bundle, which hipModuleLoadData() also takes. */
  BCR_PRODUCT_CODE_OBJECT = 2,
  BCR_PRODUCT_ASSEMBLY = 3
} bcr_product;

/* Links what `module` uses of the libraries. The result is IR of LLVM bcr_llvm_major(), as bitcode
 * or as text. */
BCR_API bcr_error *bcr_link(const bcr_resolver *resolver, const char *target,
                            const bcr_module *module, bcr_product product, bcr_output **out);
/* Links, optimises at `level` (0 to 3) and generates a loadable code object. */
BCR_API bcr_error *bcr_compile(const bcr_resolver *resolver, const char *target,
                               const bcr_module *module, unsigned level, bcr_output **out);

/* A job is the general form of those two: several inputs, your own libraries, several targets. */
BCR_API bcr_error *bcr_job_create(bcr_product product, bcr_job **out);
BCR_API void bcr_job_destroy(bcr_job *job);
/* Linked whole. It may be an offload bundle of IR or, for a code object, a relocatable object. */
BCR_API bcr_error *bcr_job_add_input(bcr_job *job, const bcr_module *module);
/* Only what the inputs reach is linked. It may be an archive. The first definition wins. */
BCR_API bcr_error *bcr_job_add_library(bcr_job *job, const bcr_module *module);
BCR_API bcr_error *bcr_job_add_target(bcr_job *job, const char *target);
/* 0 to 3. Default: 3. */
BCR_API bcr_error *bcr_job_set_level(bcr_job *job, unsigned level);
/* In place of the resolver's BCR_SWITCH_QUICK. */
BCR_API bcr_error *bcr_job_set_quick(bcr_job *job, bool on);

/* The callbacks run on the thread that called bcr_build(), and NULL removes one. */

/* Called after each target. */
BCR_API bcr_error *bcr_job_set_progress(bcr_job *job,
                                        void (*progressed)(void *data, size_t done, size_t total),
                                        void *data);
/* Called before the first part and after each. A part is a kernel, or those that cannot be split.
 */
BCR_API bcr_error *
bcr_job_set_part_progress(bcr_job *job, void (*progressed)(void *data, size_t done, size_t total),
                          void *data);
/* Asked at the start, and then about every 50 ms. Once it returns true, the workers
 * are stopped and the job fails with BCR_ERROR_CANCELLED. */
BCR_API bcr_error *bcr_job_set_cancel_check(bcr_job *job, bool (*is_cancelled)(void *data),
                                            void *data);

BCR_API bcr_error *bcr_build(const bcr_resolver *resolver, const bcr_job *job, bcr_output **out);
BCR_API void bcr_output_destroy(bcr_output *output);

/* A null byte, which the size does not count, follows the data. */
BCR_API const void *bcr_output_data(const bcr_output *output);
BCR_API size_t bcr_output_size(const bcr_output *output);
/* NULL unless `expression` was given to bcr_module_add_name_expression. */
BCR_API const char *bcr_output_symbol(const bcr_output *output, const char *expression);
/* On failure, an old file at `path` is untouched and no new one is left. */
BCR_API bcr_error *bcr_output_write(const bcr_output *output, const char *path);
/* What was linked, for the first target. Its report is the output's too. */
BCR_API const bcr_plan *bcr_output_plan(const bcr_output *output);
/* One for each target, each with a report of its own. */
BCR_API size_t bcr_output_plan_count(const bcr_output *output);
BCR_API const bcr_plan *bcr_output_plan_at(const bcr_output *output, size_t index);

/* ---- Kernels --------------------------------------------------------------------------------- */

typedef enum bcr_kernel_fact {
  /* Vector, accumulator and scalar registers. From gfx90a on, the first includes the second. */
  BCR_KERNEL_VGPRS = 0,
  BCR_KERNEL_AGPRS = 1,
  BCR_KERNEL_SGPRS = 2,
  BCR_KERNEL_VGPR_SPILLS = 3,
  BCR_KERNEL_SGPR_SPILLS = 4,
  /* Shared memory for each work-group, and stack for each work-item, as far as they are fixed. */
  BCR_KERNEL_LDS_BYTES = 5,
  BCR_KERNEL_SCRATCH_BYTES = 6,
  BCR_KERNEL_WAVE_SIZE = 7,
  BCR_KERNEL_MAX_WORKGROUP_SIZE = 8,
  /* The occupancy: how many of its waves one SIMD holds at once. 0 if the chip is not known. */
  BCR_KERNEL_WAVES_PER_SIMD = 9
} bcr_kernel_fact;

/* The kernels in the report of a compiled output's plan, or of bcr_inspect(). */
BCR_API size_t bcr_report_kernel_count(const bcr_report *report);
BCR_API const bcr_kernel *bcr_report_kernel(const bcr_report *report, size_t index);

BCR_API const char *bcr_kernel_name(const bcr_kernel *kernel);
/* That of its code object. */
BCR_API const char *bcr_kernel_target(const bcr_kernel *kernel);
BCR_API size_t bcr_kernel_get(const bcr_kernel *kernel, bcr_kernel_fact fact);
/* What limits its waves: "chip", "vgprs", "sgprs", "lds" or "group". */
BCR_API const char *bcr_kernel_waves_limited_by(const bcr_kernel *kernel);
/* Whether it may need more stack than BCR_KERNEL_SCRATCH_BYTES. */
BCR_API bool bcr_kernel_has_dynamic_stack(const bcr_kernel *kernel);

/* The hidden arguments, which the runtime fills in, come last. */
BCR_API size_t bcr_kernel_argument_count(const bcr_kernel *kernel);
/* NULL if the compiler recorded none. */
BCR_API const char *bcr_kernel_argument_name(const bcr_kernel *kernel, size_t index);
/* Such as "global_buffer", "by_value" or "hidden_hostcall_buffer". */
BCR_API const char *bcr_kernel_argument_kind(const bcr_kernel *kernel, size_t index);
BCR_API size_t bcr_kernel_argument_offset(const bcr_kernel *kernel, size_t index);
BCR_API size_t bcr_kernel_argument_size(const bcr_kernel *kernel, size_t index);

/* ---- Launch ---------------------------------------------------------------------------------- */

typedef enum bcr_device {
  /* A GPU that suits the code, else the emulator. */
  BCR_DEVICE_ANY = 0,
  BCR_DEVICE_GPU = 1,
  BCR_DEVICE_EMULATOR = 2
} bcr_device;

/* `code` is any compiler's code object, or an offload bundle. A C++ kernel may be named without its
 * parameters, unless it is overloaded. */
BCR_API bcr_error *bcr_launch_create(const bcr_module *code, const char *kernel, bcr_launch **out);
BCR_API void bcr_launch_destroy(bcr_launch *launch);
/* Of a bundle, that of the first code object that has it. */
BCR_API const bcr_kernel *bcr_launch_kernel(const bcr_launch *launch);

/* Groups in the grid, and work-items in a group. Default: 1, 1, 1. */
BCR_API bcr_error *bcr_launch_set_grid(bcr_launch *launch, unsigned x, unsigned y, unsigned z);
BCR_API bcr_error *bcr_launch_set_block(bcr_launch *launch, unsigned x, unsigned y, unsigned z);
/* LDS for each group, beyond the kernel's own. Default: 0. */
BCR_API bcr_error *bcr_launch_set_shared_bytes(bcr_launch *launch, size_t size);
BCR_API bcr_error *bcr_launch_set_device(bcr_launch *launch, bcr_device device);
/* As for a job. A launch on a GPU runs to its end or its time limit. */
BCR_API bcr_error *bcr_launch_set_cancel_check(bcr_launch *launch, bool (*is_cancelled)(void *data),
                                               void *data);

/* Add one argument for each of the kernel's, in order, but none for the hidden ones. bcr_run()
 * checks them. */

/* For a pointer; NULL and 0 for the null pointer. The memory is not copied here: each bcr_run()
 * reads it and, on success, writes what the kernel changed. Buffers may overlap. */
BCR_API bcr_error *bcr_launch_add_buffer(bcr_launch *launch, void *data, size_t size);
/* The same, but a change to it is a fault of the kernel. */
BCR_API bcr_error *bcr_launch_add_const_buffer(bcr_launch *launch, const void *data, size_t size);
/* The bytes of a number or a structure. */
BCR_API bcr_error *bcr_launch_add_value(bcr_launch *launch, const void *data, size_t size);
/* A number, which takes the argument's size and, if the code object records it, its type. For
 * OpenCL's pointer to local memory, an integer is the number of bytes there. */
BCR_API bcr_error *bcr_launch_add_integer(bcr_launch *launch, long long value);
BCR_API bcr_error *bcr_launch_add_unsigned(bcr_launch *launch, unsigned long long value);
BCR_API bcr_error *bcr_launch_add_float(bcr_launch *launch, double value);

/* Loads the code afresh in a child process, and runs the kernel to its end. After a failure every
 * buffer is as it was. */
BCR_API bcr_error *bcr_run(const bcr_resolver *resolver, const bcr_launch *launch,
                           bcr_result **out);
BCR_API void bcr_result_destroy(bcr_result *result);

/* Where it ran, and the target of the code object that did. */
BCR_API bcr_device bcr_result_device(const bcr_result *result);
BCR_API const char *bcr_result_target(const bcr_result *result);
/* Wave instructions on the emulator; 0 on a GPU. */
BCR_API unsigned long long bcr_result_instructions(const bcr_result *result);
/* What the kernel printed. A null byte, which the size does not count, follows it. */
BCR_API const char *bcr_result_output(const bcr_result *result);
BCR_API size_t bcr_result_output_size(const bcr_result *result);

/* ---- Verify and diagnose --------------------------------------------------------------------- */

typedef enum bcr_status {
  BCR_STATUS_SKIPPED = 0,
  BCR_STATUS_PASSED = 1,
  BCR_STATUS_FAILED = 2,
  BCR_STATUS_WARNING = 3
} bcr_status;

/* Takes a test kernel through the stages "link", "compile", "inspect", "host" and "gpu". It returns
 * an error only if the kernel cannot be linked: ask bcr_verdict_ok() about the rest. */
BCR_API bcr_error *bcr_verify(const bcr_resolver *resolver, const char *target, bcr_verdict **out);
/* Checks the installs, variables, GPUs, device access and HIP, and verifies each GPU's target. */
BCR_API bcr_error *bcr_doctor(const bcr_resolver *resolver, bcr_verdict **out);
/* The same, for these targets. */
BCR_API bcr_error *bcr_doctor_targets(const bcr_resolver *resolver, const char *const *targets,
                                      size_t count, bcr_verdict **out);
/* Reads anyone's code object or offload bundle, and says whether HIP will load it on `target`; NULL
 * means each of the machine's GPUs, if it has any. A failed check is named after its cause: "chip",
 * "xnack", "sramecc", "version", "symbols" or "linking". The report has the kernels. */
BCR_API bcr_error *bcr_inspect(const bcr_resolver *resolver, const char *target,
                               const bcr_module *file, bcr_verdict **out);
/* The instructions of the same files, as text: of each code object, or those for `target`. The
 * output has no plan. */
BCR_API bcr_error *bcr_disassemble(const bcr_resolver *resolver, const char *target,
                                   const bcr_module *file, bcr_output **out);
BCR_API void bcr_verdict_destroy(bcr_verdict *verdict);

/* Whether nothing failed. That is also true if the GPU stage was skipped. */
BCR_API bool bcr_verdict_ok(const bcr_verdict *verdict);
/* Whether a launch through HIP wrote the right values over a sentinel. */
BCR_API bool bcr_verdict_ran_on_gpu(const bcr_verdict *verdict);

/* Each stage of a verification is one check. */
BCR_API size_t bcr_verdict_check_count(const bcr_verdict *verdict);
BCR_API const char *bcr_verdict_check_name(const bcr_verdict *verdict, size_t index);
BCR_API bcr_status bcr_verdict_check_status(const bcr_verdict *verdict, size_t index);
/* What ran and what it showed, or why it did not run, in the form of bcr_error_text(). */
BCR_API const char *bcr_verdict_check_text(const bcr_verdict *verdict, size_t index);
/* The test kernel's plan; NULL for the verdict of the doctor or of an inspection. */
BCR_API const bcr_plan *bcr_verdict_plan(const bcr_verdict *verdict);
BCR_API const bcr_report *bcr_verdict_report(const bcr_verdict *verdict);

/* ---- Installs and GPUs ----------------------------------------------------------------------- */

typedef enum bcr_fitness {
  BCR_FITNESS_REJECTED = 0,
  BCR_FITNESS_USABLE = 1,
  BCR_FITNESS_CHOSEN = 2
} bcr_fitness;

/* Every install, in the order of the search, judged for `target`; here NULL means any target.
 * Finding none is not an error. */
BCR_API bcr_error *bcr_find_installs(const bcr_resolver *resolver, const char *target,
                                     bcr_installs **out);
BCR_API void bcr_installs_destroy(bcr_installs *installs);

BCR_API size_t bcr_installs_count(const bcr_installs *installs);
BCR_API const char *bcr_installs_directory(const bcr_installs *installs, size_t index);
BCR_API const char *bcr_installs_root(const bcr_installs *installs, size_t index);
/* The variable, flag or place that led to it. */
BCR_API const char *bcr_installs_origin(const bcr_installs *installs, size_t index);
/* Such as "6.4.3"; NULL if the install does not say. */
BCR_API const char *bcr_installs_rocm_version(const bcr_installs *installs, size_t index);
/* As the bitcode records it, such as "LLVM19.1.7"; NULL if the install is damaged. */
BCR_API const char *bcr_installs_producer(const bcr_installs *installs, size_t index);
/* The processors that it has files for, with spaces between them. */
BCR_API const char *bcr_installs_targets(const bcr_installs *installs, size_t index);
/* Its own ld.lld, else the newest on PATH; NULL if there is none. */
BCR_API const char *bcr_installs_linker(const bcr_installs *installs, size_t index);
BCR_API bcr_fitness bcr_installs_fitness(const bcr_installs *installs, size_t index);
/* Why it was rejected, or what speaks against it; NULL if nothing does. */
BCR_API const char *bcr_installs_reason(const bcr_installs *installs, size_t index);
BCR_API const bcr_report *bcr_installs_report(const bcr_installs *installs);

/* NULL if one install was chosen; else the error that resolving would give. */
BCR_API bcr_error *bcr_installs_require_chosen(const bcr_installs *installs);
/* Sets `*lines` to POSIX shell lines that make clang, hipcc, XLA and MLIR use the chosen install.
 * They belong to `installs`. */
BCR_API bcr_error *bcr_installs_shell_environment(const bcr_installs *installs, const char **lines);
/* Sets `*folder` to a private per-user folder for a program that expects another release's files.
 * It holds links to the chosen install's files as NAME.bc and as NAME.amdgcn.bc, and generated
 * switch, wave and retired files; ISA and ABI files are generated only for a bundle that has none.
 * It may be deleted at any time, and each call restores it. The path belongs to `installs`. */
BCR_API bcr_error *bcr_installs_complete_folder(const bcr_installs *installs, const char **folder);

/* Whether `text` has the form of a target. */
BCR_API bool bcr_is_target(const char *text);
/* Every processor that this library knows. */
BCR_API bcr_error *bcr_find_targets(const bcr_resolver *resolver, bcr_targets **out);
BCR_API void bcr_targets_destroy(bcr_targets *targets);

BCR_API size_t bcr_targets_count(const bcr_targets *targets);
BCR_API const char *bcr_targets_processor(const bcr_targets *targets, size_t index);
/* The products that have it, with ", " between them; NULL if none is known. */
BCR_API const char *bcr_targets_products(const bcr_targets *targets, size_t index);
/* The bitcode folder of the install that serves it; NULL if none does. */
BCR_API const char *bcr_targets_directory(const bcr_targets *targets, size_t index);
BCR_API const bcr_report *bcr_targets_report(const bcr_targets *targets);

/* The machine's GPUs, from the kernel driver's topology: the visible ones in HIP's order, then the
 * hidden ones. Needs neither HIP nor access to /dev/kfd. Finding none is not an error. */
BCR_API bcr_error *bcr_find_gpus(const bcr_resolver *resolver, bcr_gpus **out);
BCR_API void bcr_gpus_destroy(bcr_gpus *gpus);

BCR_API size_t bcr_gpus_count(const bcr_gpus *gpus);
/* What to build for, after HSA_OVERRIDE_GFX_VERSION; NULL if the kernel is too old to say. */
BCR_API const char *bcr_gpus_target(const bcr_gpus *gpus, size_t index);
/* The chip itself; NULL likewise. */
BCR_API const char *bcr_gpus_real_target(const bcr_gpus *gpus, size_t index);
/* The variable that hides it from HIP; NULL if it is visible. */
BCR_API const char *bcr_gpus_hidden_by(const bcr_gpus *gpus, size_t index);
BCR_API const bcr_report *bcr_gpus_report(const bcr_gpus *gpus);

#ifdef __cplusplus
}
#endif

#endif
