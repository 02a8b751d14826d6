#include "topology.h"

#include "gpus.h"
#include "support.h"

#include <linux/kfd_sysfs.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CPU_NODE = 0, AMD_VENDOR_ID = 0x1002, FIRST_SIMD_ID = 0x1000 };

/* In no runtime's table of chips, so that gfx_target_version alone picks the processor. */
enum { UNLISTED_DEVICE_ID = 0xfff0 };

static struct topology_entry *root, *last;

static struct topology_entry *add_entry(const struct topology_entry *parent, const char *name) {
  struct topology_entry *entry = calloc(1, sizeof *entry);
  if (!entry ||
      asprintf(&entry->path, "%s%s%s", parent ? parent->path : "", parent ? "/" : "", name) < 0)
    mock_fail("out of memory");
  entry->parent = parent;
  if (last)
    last->next = entry;
  last = entry;
  return entry;
}

static struct topology_entry *add_numbered(const struct topology_entry *parent, unsigned number) {
  char name[16];
  snprintf(name, sizeof name, "%u", number);
  return add_entry(parent, name);
}

__attribute__((format(printf, 3, 4))) static void
add_file(const struct topology_entry *folder, const char *name, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  if (vasprintf(&add_entry(folder, name)->text, format, arguments) < 0)
    mock_fail("out of memory");
  va_end(arguments);
}

static void add_memory(const struct topology_entry *node, unsigned heap_type) {
  add_file(add_numbered(add_entry(node, "mem_banks"), 0), "properties",
           "heap_type %u\nsize_in_bytes %llu\nflags 0\nwidth 64\nmem_clk_max 1000\n", heap_type,
           MOCK_MEMORY_BYTES);
}

static void add_link(const struct topology_entry *link, unsigned from, unsigned to) {
  const char *no_atomics = getenv("MOCK_GPU_NO_ATOMICS");
  int flags = HSA_IOLINK_FLAGS_ENABLED;
  if (no_atomics && *no_atomics)
    flags |= HSA_IOLINK_FLAGS_NO_ATOMICS_32_BIT | HSA_IOLINK_FLAGS_NO_ATOMICS_64_BIT;
  add_file(link, "properties", "type %d\nnode_from %u\nnode_to %u\nweight 20\nflags %d\n",
           HSA_IOLINK_TYPE_PCIEXPRESS, from, to, flags);
}

static void add_cpu(const struct topology_entry *node, unsigned gpu_count) {
  add_file(node, "gpu_id", "0\n");
  add_file(node, "name", "\n");
  add_file(node, "properties",
           "cpu_cores_count 1\nsimd_count 0\nmem_banks_count 1\ncaches_count 0\n"
           "io_links_count %u\ncpu_core_id_base 0\ngfx_target_version 0\n"
           "max_engine_clk_ccompute 1000\n",
           gpu_count);
  add_memory(node, HSA_MEM_HEAP_TYPE_SYSTEM);
  const struct topology_entry *links = add_entry(node, "io_links");
  for (unsigned index = 0; index < gpu_count; ++index)
    add_link(add_numbered(links, index), CPU_NODE, index + 1);
}

static void add_gpu(const struct topology_entry *node, unsigned number, const struct gpu *gpu) {
  bool is_rdna = gpu->major >= 10;
  unsigned capability = HSA_CAP_DOORBELL_TYPE_2_0 << HSA_CAP_DOORBELL_TYPE_TOTALBITS_SHIFT;
  if (gpu->sramecc)
    capability |= HSA_CAP_SRAM_EDCSUPPORTED;

  add_file(node, "gpu_id", "%u\n", gpu->id);
  add_file(node, "name", "mock\n");
  add_file(node, "properties",
           "cpu_cores_count 0\nsimd_count 16\nmem_banks_count 1\ncaches_count 1\n"
           "io_links_count 1\nsimd_id_base %d\nmax_waves_per_simd 8\nlds_size_in_kb 64\n"
           "wave_front_size %d\narray_count 1\nsimd_arrays_per_engine 1\n"
           "cu_per_simd_array %d\nsimd_per_cu %d\nmax_slots_scratch_cu 32\n"
           "gfx_target_version %u\nvendor_id %d\ndevice_id %d\nlocation_id %u\ndomain 0\n"
           "drm_render_minor %u\nnum_sdma_engines 0\nnum_cp_queues 8\n"
           "max_engine_clk_fcompute 1000\nfw_version 1000\ncapability %u\nunique_id %u\n"
           "num_xcc 1\n",
           FIRST_SIMD_ID, is_rdna ? 32 : 64, is_rdna ? 8 : 4, is_rdna ? 2 : 4,
           gpu->major * 10000 + gpu->minor * 100 + gpu->stepping, AMD_VENDOR_ID, UNLISTED_DEVICE_ID,
           number << 8, gpu->render_minor, capability, gpu->id);
  /* Memory that the CPU cannot see makes the runtimes copy with kernels of their own. */
  add_memory(node, HSA_MEM_HEAP_TYPE_FB_PRIVATE);
  add_file(add_numbered(add_entry(node, "caches"), 0), "properties",
           "processor_id_low %d\nlevel 1\nsize 16\ncache_line_size 64\ntype %d\nsibling_map 1\n",
           FIRST_SIMD_ID, HSA_CACHE_TYPE_DATA | HSA_CACHE_TYPE_HSACU);
  add_link(add_numbered(add_entry(node, "io_links"), 0), number, CPU_NODE);
}

static void build_tree(void) {
  const struct machine *machine = mock_machine();
  if (machine->gpu_count == 0)
    return;
  root = add_entry(NULL, "");
  add_file(root, "generation_id", "1\n");
  add_file(root, "system_properties", "platform_oem 0\nplatform_id 0\nplatform_rev 0\n");
  const struct topology_entry *nodes = add_entry(root, "nodes");
  add_cpu(add_numbered(nodes, CPU_NODE), machine->gpu_count);
  for (unsigned number = 1; number <= machine->gpu_count; ++number)
    add_gpu(add_numbered(nodes, number), number, &machine->gpus[number - 1]);
}

/* The rest of `path`, or NULL if it is not in `folder`. */
static const char *below(const char *folder, const char *path) {
  size_t length = strlen(folder);
  if (strncmp(path, folder, length) != 0 || (path[length] != '/' && path[length] != '\0'))
    return NULL;
  return path + length;
}

bool topology_owns(const char *path, const struct topology_entry **entry) {
  const char *rest = below("/sys/devices/virtual/kfd/kfd/topology", path);
  if (!rest)
    rest = below("/sys/class/kfd/kfd/topology", path);
  if (!rest)
    return false;

  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, build_tree);
  size_t length = strlen(rest);
  while (length > 0 && rest[length - 1] == '/')
    --length;
  for (*entry = root; *entry; *entry = (*entry)->next)
    if (strlen((*entry)->path) == length && strncmp((*entry)->path, rest, length) == 0)
      break;
  return true;
}

const struct topology_entry *topology_next_in(const struct topology_entry *folder,
                                              const struct topology_entry *previous) {
  const struct topology_entry *entry = (previous ? previous : folder)->next;
  while (entry && entry->parent != folder)
    entry = entry->next;
  return entry;
}
