/* Asks HIP for its GPUs, or launches one kernel. protocol/launcher_messages.h has the requests and
 * the replies.
 *
 * In plain C because HIP brings its own libstdc++ and LLVM, and fails to load beside others. */
#include "hip_runtime.h"
#include "protocol/launch_layout.h"
#include "protocol/transport.h"
#include "wire.h"

#include <bcresolve/error_code.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

enum { MESSAGE_SIZE = 2 * PATH_MAX, EXIT_USAGE = 2, MOST_LISTED = 128 };

struct texts {
  const char *items[MOST_LISTED];
  size_t count;
};

/* The reply so far, as a DeviceList or as an Executed. */
static struct {
  uint64_t request;
  struct texts unloadable, devices;
  const char *broken, *library, *no_device_reason;
  int version;

  bcr_error_code code;
  bool was_loading;
  struct bytes output, memory;
} reply;

static void add_text(struct texts *list, const char *text) {
  if (list->count < MOST_LISTED)
    list->items[list->count++] = strdup(text);
}

/* NOLINTBEGIN(bugprone-signal-handler): on_abort runs only for the runtime's own call of abort, and
 * nothing that it reaches allocates or takes a lock. */
static void put_texts(const struct texts *list) {
  put_number(list->count);
  for (size_t index = 0; index < list->count; ++index)
    put_text(list->items[index]);
}

/* `error` is NULL on success. */
__attribute__((noreturn)) static void finish(const char *error) {
  static const bool ran_out_of_time = false;
  if (reply.request == LAUNCHER_DEVICES) {
    put_text(error);
    put_texts(&reply.unloadable);
    put_text(reply.broken);
    put_text(reply.library);
    put_number((uint64_t)reply.version);
    put_texts(&reply.devices);
    put_text(reply.no_device_reason);
  } else {
    if (error && reply.code == BCR_OK)
      reply.code = BCR_ERROR_CHILD_PROCESS;
    put_raw(&reply.code, sizeof reply.code);
    put_text(error);
    put_raw(&ran_out_of_time, sizeof ran_out_of_time);
    put_raw(&reply.was_loading, sizeof reply.was_loading);
    put_number(0);
    put_bytes(reply.output);
    put_bytes(reply.memory);
  }
  send_reply_and_exit();
}

__attribute__((noreturn, format(printf, 1, 2))) static void fail(const char *format, ...) {
  char message[MESSAGE_SIZE];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  finish(message);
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

static void add_target_id(const struct hip_runtime *hip, int device) {
  enum { TARGET_ID_SIZE = 256 };
  /* Far larger than any known hipDeviceProp_t (1472 bytes), in case it grows. */
  _Alignas(max_align_t) char properties[4096] = {0};
  CALL(hip, hipGetDeviceProperties, properties, device);
  const char *target_id = properties + hip->target_id_offset;
  if (!memchr(target_id, '\0', TARGET_ID_SIZE) || strncmp(target_id, "gfx", 3) != 0)
    fail("hipGetDeviceProperties of %s gave no AMD target ID for device %d; use a HIP 5, 6 or 7 "
         "runtime for AMD GPUs",
         hip->path, device);
  add_text(&reply.devices, target_id);
}

static void list_devices(const struct hip_runtime *hip) {
  static char reason[MESSAGE_SIZE];
  reply.library = hip->path;
  CALL(hip, hipRuntimeGetVersion, &reply.version);
  /* Not hipInit, whose answer to a missing GPU differs between versions. */
  int count = 0;
  const int status = hip->hipGetDeviceCount(&count);
  if (status != HIP_SUCCESS) {
    snprintf(reason, sizeof reason, "hipGetDeviceCount failed with %s (%d)",
             error_name(hip, status), status);
    reply.no_device_reason = reason;
    return;
  }
  if (count <= 0)
    reply.no_device_reason = "hipGetDeviceCount counted no devices";
  for (int device = 0; device < count; ++device)
    add_target_id(hip, device);
}

static void serve_devices(void) {
  for (uint64_t count = take_number(); count > 0; --count) {
    const char *library = take_bytes().data;
    struct hip_runtime hip;
    char reason[MESSAGE_SIZE];
    if (hip_runtime_load(&hip, library, reason, sizeof reason)) {
      list_devices(&hip);
      return;
    }
    add_text(&reply.unloadable, reason);
    if (!reply.broken && hip_runtime_exists(library))
      reply.broken = strdup(reason);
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
  reply.output = output;
}

static void reply_kernel_fault(void) {
  reply.code = BCR_ERROR_KERNEL_FAULT;
  reply_output(STDERR_FILENO);
}

/* This is how the runtime answers a trap, or an access outside the GPU's memory. */
static void on_abort(int signal_number) {
  reply_kernel_fault();
  fail("HIP stopped the kernel with signal %d", signal_number);
}
/* NOLINTEND(bugprone-signal-handler) */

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
static void serve_launch(void) {
  const char *library = take_bytes().data;
  const int device = (int)take_number();
  const char *name = take_bytes().data;
  const struct bytes code_object = take_shared_bytes();
  const struct bytes dispatch = take_bytes();
  const struct bytes layout = take_bytes();
  const struct bytes memory = take_shared_bytes();
  if (code_object.size == 0 || dispatch.size < sizeof(struct launch_header))
    fail("the launcher was given no code object, or no dispatch");
  struct hip_runtime hip;
  char reason[MESSAGE_SIZE];
  if (!hip_runtime_load(&hip, library, reason, sizeof reason))
    finish(reason);

  void *module = NULL;
  void *kernel = NULL;
  CALL(&hip, hipSetDevice, device);
  reply.was_loading = true;
  CALL(&hip, hipModuleLoadData, &module, code_object.data);
  reply.was_loading = false;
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
  fflush(stdout);
  reply_output(STDOUT_FILENO);
  reply.memory = memory;
}

int main(void) {
  if (!child_end_with_host()) {
    fputs("bcresolve-launcher is an internal program of libbcresolve; run 'bcresolve verify' "
          "instead.\n",
          stderr);
    return EXIT_USAGE;
  }
  reply.request = receive_request();
  if (reply.request == LAUNCHER_DEVICES)
    serve_devices();
  else
    serve_launch();
  finish(NULL);
}
