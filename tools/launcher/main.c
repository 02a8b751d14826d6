/* Asks HIP for its GPUs, or launches one kernel. os/protocol.h describes requests and replies.
 *
 *   devices LIBRARY...
 *     -> one "unloadable" for each LIBRARY that could not be loaded (the loader's message), and the
 *        same again as "broken" if it is there; then for the first that could: "library" (its
 *        path), "version" (hipRuntimeGetVersion, decimal) and either one "device" for each GPU (its
 *        target ID) or "no-device" (the reason)
 *   launch LIBRARY DEVICE KERNEL              inputs: code object, dispatch, layout, memory
 *     -> "loading" and "loaded" (both empty) before and after the runtime takes the code object,
 *        and the rest as in launch/launch_protocol.h
 *
 * In plain C because HIP brings its own libstdc++ and LLVM, and fails to load beside others. */
#include "hip_runtime.h"
#include "launch/launch_protocol.h"
#include "os/protocol.h"

#include <bcresolve/error_code.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>

enum { MESSAGE_SIZE = 2 * PATH_MAX, EXIT_USAGE = 2 };
enum { CODE_OBJECT_FD = CHILD_FIRST_INPUT_FD, DISPATCH_FD, LAYOUT_FD, MEMORY_FD };

struct bytes {
  char *data;
  size_t size;
};

__attribute__((noreturn, format(printf, 1, 2))) static void fail(const char *format, ...) {
  char message[MESSAGE_SIZE];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  child_fail(message);
}

static const char *error_name(const struct hip_runtime *hip, int status) {
  const char *name = hip->hipGetErrorName(status);
  return name ? name : "an unknown error";
}

static void check(const struct hip_runtime *hip, const char *call, int status) {
  if (status != HIP_SUCCESS)
    fail("%s failed with %s (%d)", call, error_name(hip, status), status);
}

#define CALL(hip, function, ...) check(hip, #function, (hip)->function(__VA_ARGS__))

static void reply_target_id(const struct hip_runtime *hip, int device) {
  enum { TARGET_ID_SIZE = 256 };
  /* Far larger than any known hipDeviceProp_t (1472 bytes), in case it grows. */
  _Alignas(max_align_t) char properties[4096] = {0};
  CALL(hip, hipGetDeviceProperties, properties, device);
  const char *target_id = properties + hip->target_id_offset;
  if (!memchr(target_id, '\0', TARGET_ID_SIZE) || strncmp(target_id, "gfx", 3) != 0)
    fail("hipGetDeviceProperties of %s gave no AMD target ID for device %d; use a HIP 5, 6 or 7 "
         "runtime for AMD GPUs",
         hip->path, device);
  child_reply_text("device", target_id);
}

static void reply_devices(const struct hip_runtime *hip) {
  char text[MESSAGE_SIZE];
  child_reply_text("library", hip->path);

  int version = 0;
  CALL(hip, hipRuntimeGetVersion, &version);
  snprintf(text, sizeof text, "%d", version);
  child_reply_text("version", text);

  /* Not hipInit, whose answer to a missing GPU differs between versions. */
  int count = 0;
  int status = hip->hipGetDeviceCount(&count);
  if (status != HIP_SUCCESS) {
    snprintf(text, sizeof text, "hipGetDeviceCount failed with %s (%d)", error_name(hip, status),
             status);
    child_reply_text("no-device", text);
    return;
  }
  if (count <= 0)
    child_reply_text("no-device", "hipGetDeviceCount counted no devices");
  for (int device = 0; device < count; ++device)
    reply_target_id(hip, device);
}

static void serve_devices(int library_count, char **libraries) {
  for (int index = 0; index < library_count; ++index) {
    struct hip_runtime hip;
    char reason[MESSAGE_SIZE];
    if (hip_runtime_load(&hip, libraries[index], reason, sizeof reason)) {
      reply_devices(&hip);
      return;
    }
    child_reply_text("unloadable", reason);
    if (hip_runtime_exists(libraries[index]))
      child_reply_text("broken", reason);
  }
}

/* A private copy. Unlike malloc, this is safe in a signal handler. */
static struct bytes map_file(int fd) {
  struct stat status;
  if (fstat(fd, &status) != 0 || status.st_size <= 0)
    return (struct bytes){NULL, 0};
  void *data = mmap(NULL, (size_t)status.st_size, PROT_READ | PROT_WRITE, MAP_PRIVATE, fd, 0);
  if (data == MAP_FAILED)
    fail("the launcher cannot map %lld bytes: %s", (long long)status.st_size, strerror(errno));
  return (struct bytes){data, (size_t)status.st_size};
}

/* HIP prints for the kernel, and the standard descriptors are files. */
static void reply_output(int fd) {
  const struct bytes output = map_file(fd);
  if (output.size > LAUNCH_MAX_OUTPUT_BYTES)
    fail("the kernel printed more than %d MiB", LAUNCH_MAX_OUTPUT_BYTES >> 20);
  child_reply("output", output.data, output.size);
}

static void reply_kernel_fault(void) {
  char code[16];
  snprintf(code, sizeof code, "%d", BCR_ERROR_KERNEL_FAULT);
  child_reply_text("code", code);
  reply_output(STDERR_FILENO);
}

/* This is how the runtime answers a trap, or an access outside the GPU's memory. */
static void on_abort(int signal_number) {
  reply_kernel_fault();
  fail("HIP stopped the kernel with signal %d", signal_number);
}

static void run_kernel(const struct hip_runtime *hip, void *kernel, struct bytes dispatch,
                       void **buffers) {
  const struct launch_header *header = (const void *)dispatch.data;
  const struct launch_slot *slots = (const void *)(header + 1);
  char *block = dispatch.data + sizeof *header + (header->slot_count * sizeof *slots);
  void **arguments = (void **)calloc(header->argument_count + 1, sizeof *arguments);
  if (!arguments)
    fail("the launcher has no memory for the arguments");
  for (uint32_t index = 0; index < header->argument_count; ++index) {
    arguments[index] = block + slots[index].offset;
    if (slots[index].kind != LAUNCH_BUFFER)
      continue;
    uint64_t address = 0;
    memcpy(&address, arguments[index], sizeof address);
    address += (uintptr_t)buffers[slots[index].buffer];
    memcpy(arguments[index], &address, sizeof address);
  }
  if (header->has_dynamic_stack && hip->hipDeviceSetLimit)
    CALL(hip, hipDeviceSetLimit, HIP_LIMIT_STACK_SIZE, header->scratch_bytes);

  signal(SIGABRT, on_abort);
  CALL(hip, hipModuleLaunchKernel, kernel, header->groups[0], header->groups[1], header->groups[2],
       header->group_size[0], header->group_size[1], header->group_size[2],
       header->dynamic_lds_bytes, /*stream=*/NULL, arguments, /*extra=*/NULL);
  const int status = hip->hipDeviceSynchronize();
  if (status == HIP_ILLEGAL_ADDRESS || status == HIP_ASSERT || status == HIP_LAUNCH_FAILURE)
    reply_kernel_fault();
  check(hip, "hipDeviceSynchronize", status);
  signal(SIGABRT, SIG_DFL);
  free((void *)arguments);
}

/* Frees nothing on the GPU: the process ends with the reply. */
static void serve_launch(const char *library, int device, const char *name) {
  const struct bytes code_object = map_file(CODE_OBJECT_FD);
  const struct bytes dispatch = map_file(DISPATCH_FD);
  const struct bytes layout = map_file(LAYOUT_FD);
  const struct bytes memory = map_file(MEMORY_FD);
  if (code_object.size == 0 || dispatch.size < sizeof(struct launch_header))
    fail("the launcher was given no code object, or no dispatch");
  struct hip_runtime hip;
  char reason[MESSAGE_SIZE];
  if (!hip_runtime_load(&hip, library, reason, sizeof reason))
    child_fail(reason);

  void *module = NULL;
  void *kernel = NULL;
  CALL(&hip, hipSetDevice, device);
  child_reply_text("loading", "");
  /* Given a mapped file, HIP 6 opens it again by its name, and ours has none. */
  void *image = malloc(code_object.size);
  if (!image)
    fail("the launcher has no memory for the code object");
  CALL(&hip, hipModuleLoadData, &module, memcpy(image, code_object.data, code_object.size));
  child_reply_text("loaded", "");
  CALL(&hip, hipModuleGetFunction, &kernel, module, name);

  /* The GPU's own memory, because on the host's some atomic instructions do nothing. */
  const struct launch_buffer *parts = (const void *)layout.data;
  const size_t count = layout.size / sizeof *parts;
  void **buffers = (void **)calloc(count + 1, sizeof *buffers);
  if (!buffers)
    fail("the launcher has no memory for the buffers");
  for (size_t index = 0; index < count; ++index) {
    /* An empty buffer is not a null pointer. */
    CALL(&hip, hipMalloc, &buffers[index], parts[index].size > 0 ? parts[index].size : 1);
    if (parts[index].size > 0)
      CALL(&hip, hipMemcpy, buffers[index], memory.data + parts[index].start, parts[index].size,
           HIP_HOST_TO_DEVICE);
  }
  run_kernel(&hip, kernel, dispatch, buffers);
  /* This runs the destructors. */
  CALL(&hip, hipModuleUnload, module);
  for (size_t index = 0; index < count; ++index)
    if (parts[index].size > 0)
      CALL(&hip, hipMemcpy, memory.data + parts[index].start, buffers[index], parts[index].size,
           HIP_DEVICE_TO_HOST);
  free((void *)buffers);
  free(image);
  fflush(stdout);
  reply_output(STDOUT_FILENO);
  child_reply("memory", memory.data, memory.size);
}

static bool can_reply(void) {
  int flags = fcntl(CHILD_REPLY_FD, F_GETFL);
  return flags >= 0 && (flags & O_ACCMODE) != O_RDONLY;
}

int main(int argc, char **argv) {
  if (argc < 2 || !can_reply()) {
    fputs("bcresolve-launcher is an internal program of libbcresolve; run 'bcresolve verify' "
          "instead.\n",
          stderr);
    return EXIT_USAGE;
  }
  /* A program that HIP starts must not hold the reply open. */
  fcntl(CHILD_REPLY_FD, F_SETFD, FD_CLOEXEC);
  child_end_with_parent();

  if (strcmp(argv[1], "devices") == 0) {
    serve_devices(argc - 2, argv + 2);
  } else if (strcmp(argv[1], "launch") == 0 && argc == 5) {
    serve_launch(argv[2], (int)strtol(argv[3], NULL, 10), argv[4]);
  } else {
    fail("the launcher does not know the request '%s' with %d arguments; reinstall libbcresolve "
         "so that its parts match",
         argv[1], argc - 2);
  }
  child_finish();
}
