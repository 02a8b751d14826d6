#include "parsers.h"

#include "../support/scratch.h"
#include "export/control_bitcode.h"
#include "export/install_details.h"
#include "object/bundle.h"
#include "object/kpack.h"
#include "object/occupancy.h"
#include "protocol/messages.h"
#include "search/cmake_package.h"
#include "search/search.h"
#include "search/variable_value.h"
#include "target/machine.h"
#include "translate/integer_variables.h"
#include "worker/link/module_io.h"

#include <llvm/ADT/StringExtras.h>

#include <cstring>

extern "C" {
#include "shim/paths.h"
#include "shim/version_text.h"
}

#define REQUIRE_THAT(property)                                                                     \
  if (!(property))                                                                                 \
  return #property

namespace bcresolve::fuzz {
namespace {

using Files = std::vector<std::pair<std::string, StringRef>>;

/// The first `count` parts between '|'s; the last takes the rest.
std::vector<StringRef> fields(StringRef input, size_t count) {
  std::vector<StringRef> parts;
  for (; parts.size() + 1 < count; input = input.split('|').second)
    parts.push_back(input.split('|').first);
  parts.push_back(input);
  return parts;
}

std::string withoutMark(StringRef text) {
  text.consume_front(byteOrderMark);
  return text.str();
}

std::string canonicalTarget(StringRef text) {
  const auto target = llvm::expectedToOptional(parseTargetId(text));
  return target ? target->str() : "";
}

const char *checkTarget(StringRef input) {
  Expected<TargetId> target = parseTargetId(input);
  if (!target) {
    const Diagnostic error = takeDiagnostic(target.takeError());
    REQUIRE_THAT(error.code == BCR_ERROR_INVALID_TARGET && !error.fix.empty());
    REQUIRE_THAT(error.message.size() < 4000 && !StringRef(error.message).contains('\n'));
    return nullptr;
  }
  const Processor &processor = target->processor;
  REQUIRE_THAT(canonicalTarget(target->str()) == target->str());
  REQUIRE_THAT(canonicalTarget(input.upper()) == target->str());
  REQUIRE_THAT(target->runsOn(*target));
  // The name becomes part of a file's.
  REQUIRE_THAT(llvm::all_of(processor.name, [](char c) { return llvm::isAlnum(c) || c == '-'; }));
  REQUIRE_THAT(processor.defaultWaveSize() == 32 ? processor.hasWave32 : processor.hasWave64);
  return nullptr;
}

std::string versionFrom(const std::string &file, StringRef contents, const std::string &root) {
  Install install;
  install.root = root;
  install.directory = install.realDirectory = root + "/amdgcn/bitcode";
  const System system = System::inMemory({}, {{file, contents}, {install.pathOf("ocml"), "x"}});
  return findRocmVersion(system, install).value_or("");
}

bool isVersionOrNone(StringRef version) {
  const std::vector<StringRef> numbers = splitAt(version, '.');
  return version.empty() ||
         (numbers.size() >= 2 && numbers.size() <= 3 && llvm::all_of(numbers, [](StringRef number) {
            return !number.empty() && llvm::all_of(number, llvm::isDigit);
          }));
}

const char *checkVersion(StringRef input) {
  for (const char *file :
       {"/r/.info/version", "/r/include/rocm_version.h", "/r/share/hip/version"}) {
    const std::string version = versionFrom(file, input, "/r");
    REQUIRE_THAT(isVersionOrNone(version));
    REQUIRE_THAT(versionFrom(file, test::asWindowsSavesIt(withoutMark(input)), "/r") == version);
  }
  REQUIRE_THAT(isVersionOrNone(versionFrom("/var/lib/dpkg/status", input, "/usr")));
  // Sorting by anything but a strict order may run out of bounds.
  const std::vector<StringRef> names = fields(input, 3);
  const StringRef a = names[0], b = names[1], c = names[2];
  REQUIRE_THAT(a == b ? !versionLess(a, b) : versionLess(a, b) != versionLess(b, a));
  REQUIRE_THAT(!(versionLess(a, b) && versionLess(b, c)) || versionLess(a, c));
  return nullptr;
}

std::vector<Gpu> gpusOf(ArrayRef<std::string> nodes, const Environment &environment) {
  Files files;
  for (const auto &[index, node] : llvm::enumerate(nodes))
    files.emplace_back(compose("/sys/class/kfd/kfd/topology/nodes/{0}/properties", index), node);
  Warnings warnings;
  return findGpus(System::inMemory(environment, files), warnings);
}

std::string describeAll(ArrayRef<Gpu> gpus) {
  std::string text;
  for (const Gpu &gpu : gpus)
    text += gpu.describe() + "\n";
  return text;
}

/// Three variables and then three nodes.
const char *checkTopology(StringRef input) {
  const std::vector<StringRef> parts = fields(input, 6);
  Environment environment;
  size_t index = 0;
  for (const char *name :
       {"ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "HSA_OVERRIDE_GFX_VERSION"})
    if (const StringRef value = parts[index++]; value != "-")
      environment[name] = value;
  std::vector<std::string> nodes, windowsNodes;
  for (StringRef node : llvm::drop_begin(parts, index)) {
    nodes.push_back(node.str() + "\n");
    windowsNodes.push_back(test::asWindowsSavesIt(withoutMark(nodes.back())));
  }
  const std::vector<Gpu> gpus = gpusOf(nodes, environment);
  std::multiset<unsigned> numbers, unfilteredNumbers;
  for (const Gpu &gpu : gpus)
    numbers.insert(gpu.node);
  for (const Gpu &gpu : gpusOf(nodes, {}))
    unfilteredNumbers.insert(gpu.node);
  REQUIRE_THAT(numbers == unfilteredNumbers);
  REQUIRE_THAT(std::is_partitioned(gpus.begin(), gpus.end(),
                                   [](const Gpu &gpu) { return gpu.hiddenBy.empty(); }));
  REQUIRE_THAT(describeAll(gpusOf(windowsNodes, environment)) == describeAll(gpus));
  return nullptr;
}

const char *checkReply(StringRef input) {
  if (const auto reply = decode<Reply<Linked>>(input)) {
    REQUIRE_THAT(!decode<Reply<Linked>>(input.drop_back()));
    REQUIRE_THAT(!decode<Reply<Linked>>(input.str() + '\0'));
  }
  // Any bytes can be carried, a whole reply among them.
  const auto carrier = decode<Generated>(encode(Generated{input.str(), {input.str()}}));
  REQUIRE_THAT(carrier && carrier->code == input && carrier->undefined.at(0) == input);
  return nullptr;
}

const char *checkBitcode(StringRef input) {
  if (Error error = readIntegerVariables(input, "/r/control.bc").takeError())
    REQUIRE_THAT(takeDiagnostic(std::move(error)).code == BCR_ERROR_DAMAGED_LIBRARY);
  Expected<BitcodeSummary> summary = summariseLibrary(input, "/r/ocml.bc");
  if (summary) {
    REQUIRE_THAT(isRocmTriple(summary->triple));
    return nullptr;
  }
  const Diagnostic error = takeDiagnostic(summary.takeError());
  REQUIRE_THAT(error.code == BCR_ERROR_DAMAGED_LIBRARY);
  REQUIRE_THAT(StringRef(error.message).contains("/r/ocml.bc"));
  return nullptr;
}

std::vector<std::string> bitcodeSeeds() {
  const BitcodeSummary sibling = {"", 0, "amdgcn-amd-amdhsa", "e-p:64:64", ""};
  return {
      llvm::cantFail(worker::ParsedModule::parse("define void @f() {\nret void\n}", "m")).bitcode(),
      emptyBitcode(sibling)};
}

/// The value of a variable, and then a CMake package file.
const char *checkSearchInput(StringRef input) {
  static const std::string ocml = bitcodeSeeds().front();
  const std::vector<StringRef> parts = fields(input, 2);
  const System system =
      System::inMemory({{"HOME", "/home"}, {"ROCM_PATH", parts[0].str()}},
                       {{"/home/rocm/amdgcn/bitcode/ocml.bc", ocml},
                        {"/a b/rocm-6.4/lib/ocml.bc", ocml},
                        {"/p/lib/cmake/AMDDeviceLibs/AMDDeviceLibsConfig.cmake", parts[1]}});
  for (const std::string &path : readPathVariable(system, parts[0]).paths)
    REQUIRE_THAT(startsWith(path, "/"));
  for (const std::string &path : foldersFromCMakePackage(system, "/p"))
    REQUIRE_THAT(startsWith(path, "/"));
  const Source variable = {SourceKind::RootVariable, "ROCM_PATH"};
  for (const SearchStep &step : examine(system, variable).steps)
    REQUIRE_THAT(!step.install || system.exists(step.install->pathOf("ocml")));
  return nullptr;
}

const char *checkKpack(StringRef input) {
  if (const auto paths = llvm::expectedToOptional(readKpackPaths(input)))
    REQUIRE_THAT(!paths->empty() &&
                 llvm::all_of(*paths, [&](StringRef path) { return input.contains(path); }));
  return nullptr;
}

const char *checkBundle(StringRef input) {
  Expected<Bundle> bundle = readBundle(input, "k.co");
  if (!bundle) {
    REQUIRE_THAT(takeDiagnostic(bundle.takeError()).code == BCR_ERROR_INVALID_MODULE);
    return nullptr;
  }
  REQUIRE_THAT(!bundle->hasSpirv || bundle->compressionVersion > 0 ||
               input.contains("amdgcnspirv"));
  for (const BundleEntry &entry : bundle->entries)
    REQUIRE_THAT(entry.target != "amdgcnspirv" &&
                 (!bundle->decompressed.empty() || input.contains(entry.contents)));
  return nullptr;
}

/// A chip, and then a byte for each of a kernel's figures.
const char *checkOccupancy(StringRef input) {
  const StringRef figures = input.split('|').second;
  const std::optional<Processor> processor = findProcessor(input.split('|').first);
  if (!processor || !processor->known || figures.size() < 5)
    return nullptr;
  const auto figure = [&](size_t index) -> uint64_t { return figures.bytes_begin()[index]; };
  KernelFacts kernel;
  kernel.waveSize = figure(0) % 2 ? 32 : 64;
  kernel.descriptor = {figure(1) % 64 + 1, 1, 4, figure(0) > 127};
  kernel.registers.sgprs = figure(2);
  kernel.maxWorkgroupSize = figure(3) * 8;
  const uint64_t withoutLds = occupancyOf(kernel, *processor).wavesPerSimd;
  kernel.ldsBytes = figure(4) << 10;
  const uint64_t waves = occupancyOf(kernel, *processor).wavesPerSimd;
  REQUIRE_THAT(1 <= waves && waves <= withoutLds && withoutLds <= 20);
  return nullptr;
}

const char *checkShimInput(StringRef input) {
  // Copies of just the right size, so that AddressSanitizer sees a read past the end.
  const std::vector<char> bytes(input.begin(), input.end());
  REQUIRE_THAT(major_in_text(bytes.data(), bytes.data() + bytes.size(), memmem) < 1000);
  const std::string given = input.split('\0').first.str();
  std::vector<char> path(given.c_str(), given.c_str() + given.size() + 1);
  tidy_path(path.data());
  const std::string tidy = path.data();
  tidy_path(path.data());
  REQUIRE_THAT(tidy == path.data() && tidy.size() <= given.size());
  REQUIRE_THAT(!StringRef(tidy).contains("//") && !StringRef(tidy).contains("/./"));
  REQUIRE_THAT(linker_root_length(path.data()) <= tidy.size());
  REQUIRE_THAT(!is_rocm_bitcode_folder(path.data()) || is_rocm_library_place(path.data()));
  REQUIRE_THAT(!is_library_name(last_component(path.data())) || may_be_rocm_path(path.data()));
  return nullptr;
}

} // namespace

const std::vector<Parser> &parsers() {
  static const std::vector<Parser> all = {
      {"target",
       checkTarget,
       {"gfx908:sramecc+:xnack-", "hipv4-amdgcn-amd-amdhsa--gfx90a", " fiji\r\n", "gfx10-3-generic",
        "amdgpu9.00-amd-amdhsa-unknown-gfx900", "gfx1250-strict", "10.3.0"}},
      {"version",
       checkVersion,
       {"6.4.3-128\n", "HIP_VERSION_MAJOR=6\nHIP_VERSION_MINOR=3\n", "7.9|7.14|7.14a",
        "#define ROCM_VERSION_MAJOR 5\n#define ROCM_VERSION_MINOR 7\n#define ROCM_VERSION_PATCH 1",
        "Package: rocm-device-libs\nStatus: install ok installed\nVersion: 5.2.3-2\n\n"}},
      {"topology",
       checkTopology,
       {"1,0|\"0\"|10.3.0|simd_count 0|gfx_target_version 90010\ndrm_render_minor 128|simd_count 4",
        "GPU-00000000000003e9|GPU-0|-|gfx_target_version 110000\nunique_id 1001|simd_count 8|"}},
      {"reply",
       checkReply,
       {encode(Reply<Linked>{{Diagnostic{BCR_ERROR_IO, "no", "fix"}, {{{"o", "/p"}}, {}}, {}, {}},
                             Linked()}),
        encode(Reply<Linked>())}},
      {"bitcode", checkBitcode, bitcodeSeeds()},
      {"kpack", checkKpack, {"\x82\xabkernel_name\xa1k\xb2kpack_search_paths\x92\xa3x/y\xa2zz"}},
      {"bundle", checkBundle, {writeBundle({{"gfx90a", "one"}, {"amdgcnspirv", "two"}})}},
      {"occupancy", checkOccupancy, {"gfx90a|abcde", "gfx1100|\x81wxyz", "gfx1250|12345"}},
      {"search",
       checkSearchInput,
       {"\"~/rocm/bin\"\r|IMPORTED_LOCATION \"/a b/rocm-6.4/lib/ocml.bc\"",
        "/p:${HOME};/a b|get_filename_component(AMD_DEVICE_LIBS_PREFIX)\n"
        "IMPORTED_LOCATION \"${AMD_DEVICE_LIBS_PREFIX}/lib/ocml.bc\""}},
      {"shim",
       checkShimInput,
       {"/opt//rocm-5.4.0/./amdgcn/bitcode/", "./oclc_daz_opt_on.amdgcn.bc",
        "/soft/rocm/6.3.0/llvm/bin/ld.lld", "LLVM version 15.0 Reader: 'LLVM 19.1.7'"}},
  };
  return all;
}

} // namespace bcresolve::fuzz
