#include "driver/sources.h"

#include <llvm/ADT/StringExtras.h>

namespace bcresolve {
namespace {

using Words = std::vector<std::string>;

void addSwitch(Words &words, std::optional<bool> value, const char *on, const char *off) {
  if (const char *word = value.value_or(false) ? on : off; value && word)
    words.emplace_back(word);
}

Words hipArguments(const Request &request, const Settings &settings) {
  Words words = {"-xhip",
                 "--offload-arch=" + settings.target.str(),
                 "--cuda-device-only",
                 "-nogpuinc",
                 "-fuse-cuid=none",
                 "--hip-version=6.3.0",
                 "-std=c++17",
                 "-D__HIPCC_RTC__",
                 "-D__HIP_PLATFORM_AMD__",
                 compose("-D__AMDGCN_WAVEFRONT_SIZE={0}", settings.waveSize),
                 compose("-D__AMDGCN_WAVEFRONT_SIZE__={0}", settings.waveSize)};
  addSwitch(words, request.daz, "-fgpu-flush-denormals-to-zero", nullptr);
  addSwitch(words, request.correctlyRoundedSqrt, nullptr,
            "-fno-hip-fp32-correctly-rounded-divide-sqrt");
  return words;
}

Words openClArguments(const Request &request, const Settings &settings, StringRef standard) {
  Words words = {"-xcl", "--target=amdgcn-amd-amdhsa", "-mcpu=" + settings.target.str()};
  // These describe the device, so clang leaves them to a runtime. AMD's has OpenCL 2.0.
  const bool needsVersion3 = standard.ends_with("3.0") || standard.ends_with("2021");
  words.push_back(compose("-D__OPENCL_VERSION__={0}", needsVersion3 ? 300 : 200));
  if (settings.target.processor.hasImages())
    words.emplace_back("-D__IMAGE_SUPPORT__=1");
  addSwitch(words, request.daz, "-cl-denorms-are-zero", "-fdenormal-fp-math=ieee");
  addSwitch(words, request.correctlyRoundedSqrt, "-cl-fp32-correctly-rounded-divide-sqrt", nullptr);
  return words;
}

Words clangArguments(const Request &request, const Settings &settings, const Job &job,
                     const SourceOptions &source) {
  Words words = source.language == Language::Hip
                    ? hipArguments(request, settings)
                    : openClArguments(request, settings, source.standard);
  // The link chooses the version, by its install. A date would make each build differ.
  llvm::append_range(words, Words{"--no-default-config", "-nogpulib", "-Xclang",
                                  "-mcode-object-version=none", "-Xclang", "-source-date-epoch",
                                  "-Xclang", "0", compose("-O{0}", job.optimisationLevel)});
  if (settings.waveSize == 64 && settings.target.processor.hasWave32)
    words.emplace_back("-mwavefrontsize64");
  addSwitch(words, request.finiteOnly, "-ffinite-math-only", nullptr);
  addSwitch(words, request.unsafeMath, "-funsafe-math-optimizations", nullptr);
  addSwitch(words, request.fpContract, "-ffp-contract=fast", "-ffp-contract=off");
  for (const StringRef feature : llvm::split(settings.features, ','))
    if (!feature.empty())
      llvm::append_range(words, Words{"-Xclang", "-target-feature", "-Xclang", feature.str()});
  if (!source.standard.empty())
    words.push_back("-std=" + source.standard);
  return words;
}

/// In 5.2.3's, conversions ignore their direction of rounding, and the unordered comparisons of
/// half are false for NaN. This is the oldest whose known faults bcresolve-source cures.
constexpr std::array<unsigned, 3> oldestUsableHeader = {6, 3, 0};

/// That of the install that a kernel for `target` would get, and then the built-in one.
std::vector<HipHeader> findHipHeaders(const Engine &engine, StringRef programFolder,
                                      StringRef target) {
  const System &system = engine.system();
  Words paths;
  Journal ignored;
  if (const auto plan = llvm::expectedToOptional(engine.resolve(target, nullptr, ignored)))
    for (const char *folder : {"lib", "lib64", "lib/x86_64-linux-gnu"})
      if (std::string path =
              joinPath(joinPath(plan->install->root, folder), "libhiprtc-builtins.so");
          hipVersionOf(system.realPath(path)) >= oldestUsableHeader)
        paths.push_back(std::move(path));
  paths.push_back(joinPath(programFolder, "include/hiprtc_runtime.h"));
  std::vector<HipHeader> headers;
  for (const std::string &path : paths)
    if (const std::optional<FileStamp> stamp = system.stamp(path))
      headers.push_back({path, stamp});
  return headers;
}

} // namespace

Expected<SourceRequest> sourceRequestFor(const Engine &engine, StringRef programFolder,
                                         const Job &job, const Input &file, StringRef target) {
  if (!BCRESOLVE_HAS_SOURCE)
    return fail(BCR_ERROR_INVALID_MODULE,
                compose("{0} is source, and this libbcresolve was built without clang", file.name),
                "give LLVM IR, or build libbcresolve with -DBCRESOLVE_SOURCE=ON");
  Expected<Settings> settings = engine.settingsFor(target);
  if (!settings)
    return settings.takeError();
  if (settings->asan)
    return fail(BCR_ERROR_CONFLICT,
                compose("{0} is source, which cannot be compiled with {1}", file.name,
                        optionName(&Options::asan)),
                "give the IR that clang -fsanitize=address makes of it");
  const SourceOptions &source = *file.source;
  Prelude prelude{source.language, clangArguments(engine.request(), *settings, job, source)};
  prelude.includeFolders = source.includeFolders;
  prelude.resourceFolder = programFolder.str();
  prelude.readsAnyFile = !source.folder.empty();
  if (source.language != Language::Hip)
    return SourceRequest{std::move(prelude), file};
  prelude.hipHeaders = findHipHeaders(engine, programFolder, settings->target.str());
  if (prelude.hipHeaders.empty())
    return fail(BCR_ERROR_MISSING_FILE,
                compose("{0} needs HIP's header, and this libbcresolve has no copy", file.name),
                compose("install libhiprtc-builtins.so of HIP {0}.{1} or later in the ROCm that "
                        "has the device libraries",
                        oldestUsableHeader[0], oldestUsableHeader[1]));
  return SourceRequest{std::move(prelude), file};
}

std::optional<CompiledSource> findCompiled(const CodeCache &cache, const System &system,
                                           StringRef key) {
  std::optional<CompiledSource> stored = decode<CompiledSource>(cache.find(key).value_or(""));
  const auto isAsItWas = [&](const auto &file) {
    if (system.isDirectory(file.first))
      return file.second == folderDescription;
    // System refuses an empty file, but __has_include tells it from none.
    if (const std::optional<FileStamp> stamp = system.stamp(file.first); stamp && stamp->size == 0)
      return file.second == describeFile(llvm::MemoryBuffer::getMemBuffer("").get());
    const auto contents = llvm::expectedToOptional(system.read(file.first));
    return describeFile(contents ? contents->get() : nullptr) == file.second;
  };
  return stored && llvm::all_of(stored->files, isAsItWas) ? std::move(stored) : std::nullopt;
}

} // namespace bcresolve
