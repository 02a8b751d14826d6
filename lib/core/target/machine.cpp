#include "target/machine.h"

#include "support/options.h"
#include "target/visible_devices.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringMap.h>

namespace bcresolve {
namespace {

std::string nodesFolder(const System &system) {
  const std::string folder = system.builtIn("/sys/class/kfd/kfd/topology/nodes");
  return system.isDirectory(folder) ? folder
                                    : system.builtIn("/sys/devices/virtual/kfd/kfd/topology/nodes");
}

llvm::StringMap<uint64_t> parseProperties(StringRef propertiesText) {
  llvm::StringMap<uint64_t> properties;
  for (StringRef line : textLines(propertiesText)) {
    const StringRef key = line.take_until([](char c) { return c == ' ' || c == '\t'; });
    if (uint64_t value = 0; !line.drop_front(key.size()).trim().getAsInteger(10, value))
      properties[key] = value;
  }
  return properties;
}

/// Nothing for a CPU.
std::optional<Gpu> readNode(StringRef propertiesText) {
  const llvm::StringMap<uint64_t> properties = parseProperties(propertiesText);
  const auto version = static_cast<unsigned>(properties.lookup("gfx_target_version"));
  if (version == 0 && properties.lookup("simd_count") == 0)
    return std::nullopt;
  Gpu gpu;
  if (version != 0)
    gpu.realProcessor = processorName(version / 10000, version / 100 % 100, version % 100);
  gpu.effectiveProcessor = gpu.realProcessor;
  gpu.uniqueId = properties.lookup("unique_id");
  gpu.renderMinor = static_cast<unsigned>(properties.lookup("drm_render_minor"));
  return gpu;
}

bool lacksAtomics(const System &system, const std::string &nodes, const std::string &name) {
  // HSA_IOLINK_FLAGS_NO_ATOMICS_32_BIT and _64_BIT.
  constexpr uint64_t noAtomics = 4 | 8;
  const auto propertiesOf = [&](const std::string &folder) {
    return parseProperties(system.readText(joinPath(folder, "properties")).value_or(""));
  };
  const std::string folder = joinPath(nodes, name + "/io_links");
  const auto links = system.list(folder);
  return links && llvm::any_of(*links, [&](const std::string &number) {
           const auto link = propertiesOf(joinPath(folder, number));
           return (link.lookup("flags") & noAtomics) != 0 &&
                  propertiesOf(joinPath(nodes, std::to_string(link.lookup("node_to"))))
                          .lookup("cpu_cores_count") != 0;
         });
}

/// In the driver's order.
std::vector<std::optional<Gpu>> readNodes(const System &system) {
  const std::string folder = nodesFolder(system);
  auto listing = system.list(folder);
  std::vector<std::string> names = listing ? std::move(*listing) : std::vector<std::string>();
  llvm::sort(names, versionLess);
  std::vector<std::optional<Gpu>> nodes;
  for (const std::string &name : names)
    if (parseUnsigned(name))
      if (const auto properties = system.readText(joinPath(folder, name + "/properties")))
        if (std::optional<Gpu> &gpu = nodes.emplace_back(readNode(*properties)))
          gpu->lacksAtomics = lacksAtomics(system, folder, name);
  return nodes;
}

/// The runtime drops the GPUs that a container was not given before it numbers the nodes: those
/// whose properties cannot be read, and those without a render device.
std::vector<Gpu> readTopology(const System &system) {
  std::vector<std::optional<Gpu>> nodes = readNodes(system);
  const auto hasDevice = [&](const std::optional<Gpu> &node) {
    return node && system.exists(node->renderDevice(system));
  };
  // A container that was given none can still build for the machine's GPUs.
  if (llvm::any_of(nodes, hasDevice))
    llvm::erase_if(nodes, [&](const std::optional<Gpu> &node) { return node && !hasDevice(node); });
  std::vector<Gpu> gpus;
  for (unsigned number = 0; number < nodes.size(); ++number)
    if (nodes[number]) {
      gpus.push_back(std::move(*nodes[number]));
      gpus.back().node = number;
    }
  return gpus;
}

/// The runtime takes exactly MAJOR.MINOR.STEPPING, each as scanf's %u, with nothing after it.
std::optional<std::string> parseOverride(StringRef value) {
  const std::vector<StringRef> fields = splitAt(value, '.');
  if (fields.size() != 3)
    return std::nullopt;
  const auto parseField = [](StringRef field) {
    field = field.ltrim();
    field.consume_front("+");
    return parseUnsigned(field);
  };
  const auto major = parseField(fields[0]);
  const auto minor = parseField(fields[1]);
  const auto stepping = parseField(fields[2]);
  if (!major || !minor || !stepping || *minor > 15 || *stepping > 15)
    return std::nullopt;
  const std::string name = processorName(*major, *minor, *stepping);
  return findProcessor(name) ? std::optional(name) : std::nullopt;
}

Diagnostic malformedOverride(const std::string &variable, StringRef value) {
  const std::string cleaned = value.trim(" \t\r\n\"'").lower();
  std::string digits = cleaned;
  llvm::erase_if(digits, [](char c) { return c == '.'; });
  const std::string name = parseOverride(cleaned).value_or(
      parseOverride(cleaned + ".0").value_or(startsWith(digits, "gfx") ? digits : "gfx" + digits));
  std::string fix = compose("unset {0}, or give it three numbers: 10.3.0 means gfx1030", variable);
  if (const auto meant = findProcessor(name); meant && meant->known)
    fix = compose("export {0}={1}.{2}.{3}", variable, meant->isaNumber / 1000,
                  meant->isaNumber / 100 % 10, meant->isaNumber % 100);
  return warning(BCR_WARNING_GPU_OVERRIDE,
                 compose("{0} is {1}, which ROCm's runtime refuses; it is ignored here", variable,
                         quote(value)),
                 fix);
}

void applyOverride(const System &system, Gpu &gpu, Warnings &warnings) {
  const std::string general = "HSA_OVERRIDE_GFX_VERSION";
  const std::string perNode = compose("{0}_{1}", general, gpu.node);
  const std::string variable = system.variable(perNode) ? perNode : general;
  const std::optional<std::string> value = system.variable(variable);
  if (!value)
    return;
  const std::optional<std::string> name = parseOverride(*value);
  if (name) {
    gpu.effectiveProcessor = *name;
    gpu.overriddenBy = *name == gpu.realProcessor ? "" : variable;
    if (gpu.overriddenBy.empty() || findProcessor(*name)->known)
      return;
  }
  Diagnostic problem =
      name ? warning(BCR_WARNING_GPU_OVERRIDE,
                     compose("{0} is {1}, which means {2}, and that is not a known processor",
                             variable, quote(*value), *name),
                     compose("unset {0}, or correct it: 10.3.0 means gfx1030", variable))
           : malformedOverride(variable, *value);
  if (llvm::none_of(warnings, [&](const Diagnostic &d) { return d.message == problem.message; }))
    warnings.push_back(std::move(problem));
}

void applyFilter(const System &system, const char *variable,
                 std::vector<size_t> (*select)(StringRef, ArrayRef<uint64_t>),
                 std::vector<Gpu> &visible, std::vector<Gpu> &hidden) {
  const std::optional<std::string> value = system.variable(variable);
  if (!value)
    return;
  std::vector<uint64_t> uniqueIds;
  uniqueIds.reserve(visible.size());
  for (const Gpu &gpu : visible)
    uniqueIds.push_back(gpu.uniqueId);
  const std::vector<size_t> chosen = select(*value, uniqueIds);
  for (size_t index = 0; index < visible.size(); ++index)
    if (!llvm::is_contained(chosen, index)) {
      hidden.push_back(visible[index]);
      hidden.back().hiddenBy = variable;
    }
  std::vector<Gpu> kept;
  kept.reserve(chosen.size());
  for (size_t index : chosen)
    kept.push_back(visible[index]);
  visible = std::move(kept);
}

} // namespace

std::vector<Gpu> findGpus(const System &system, Warnings &warnings) {
  std::vector<Gpu> gpus = readTopology(system);
  for (Gpu &gpu : gpus)
    applyOverride(system, gpu, warnings);
  std::vector<Gpu> hidden;
  applyFilter(system, "ROCR_VISIBLE_DEVICES", selectAsRocr, gpus, hidden);
  for (const char *variable : {"HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"})
    if (const auto value = system.variable(variable); value && !hipIgnores(*value)) {
      applyFilter(system, variable, selectAsHip, gpus, hidden);
      break;
    }
  llvm::append_range(gpus, hidden);
  return gpus;
}

std::string Gpu::renderDevice(const System &system) const {
  return system.builtIn(compose("/dev/dri/renderD{0}", renderMinor));
}

bool usesWslDriver(const System &system) {
  return system.exists(system.builtIn("/dev/dxg")) && !system.exists(system.builtIn("/dev/kfd"));
}

std::string Gpu::describe() const {
  std::string text =
      compose("node {0}: {1}", node,
              realProcessor.empty() ? "a GPU that this kernel does not name" : realProcessor);
  if (!overriddenBy.empty())
    text += compose(", run as {0} by {1}", effectiveProcessor, overriddenBy);
  return hiddenBy.empty() ? text : text + ", hidden by " + hiddenBy;
}

std::vector<std::string> visibleTargets(ArrayRef<Gpu> gpus) {
  std::vector<std::string> targets;
  for (const Gpu &gpu : gpus)
    if (gpu.hiddenBy.empty() && !gpu.effectiveProcessor.empty() &&
        !llvm::is_contained(targets, gpu.effectiveProcessor))
      targets.push_back(gpu.effectiveProcessor);
  return targets;
}

Expected<std::vector<std::string>> machineTargets(const System &system, Warnings &warnings) {
  const std::vector<Gpu> gpus = findGpus(system, warnings);
  if (std::vector<std::string> targets = visibleTargets(gpus); !targets.empty())
    return targets;

  const std::string fix = "name a target, such as gfx90a or gfx1100";
  const char *whereToLook =
      currentFrontEnd() == FrontEnd::Command ? "; `bcresolve doctor` shows yours" : "";
  if (gpus.empty() && usesWslDriver(system))
    return fail(BCR_ERROR_NO_TARGET, "no target was given, and under WSL only HIP can name the GPU",
                fix + whereToLook);
  if (gpus.empty())
    return fail(BCR_ERROR_NO_TARGET, "no target was given, and this machine shows no AMD GPU", fix,
                {{"searched", nodesFolder(system)}});
  if (const std::string &variable = gpus.front().hiddenBy; !variable.empty())
    return fail(BCR_ERROR_NO_TARGET,
                compose("no target was given, and {0}={1} hides every GPU", variable,
                        quote(*system.variable(variable))),
                compose("unset {0}, or {1}", variable, fix));
  return fail(BCR_ERROR_NO_TARGET,
              "no target was given, and this kernel is too old to say which GPU it drives",
              fix + "; `rocminfo | grep gfx` shows yours");
}

} // namespace bcresolve
