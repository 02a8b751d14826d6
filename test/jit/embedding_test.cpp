// The parts of the C++ API for a host such as XLA: libraries in memory, several modules, a cache
// key.
#include "kernel.h"

#include <llvm/AsmParser/Parser.h>
#include <llvm/Support/SourceMgr.h>

#include <filesystem>

using namespace bcresolve;
using namespace bcresolve::test;

namespace {

/// Without --override, llvm-link drops the functions that nothing calls, which is all of them.
std::string merged(const std::string &release, const Words &stems) {
  Words command = {systemProgram(release == "5.2.3" ? "llvm-link-15" : "llvm-link-22"),
                   "/dev/null"};
  for (const std::string &stem : stems)
    command.push_back("--override=" + deviceLibraries(release) + "/" + stem + ".bc");
  const Outcome outcome = run(command, {});
  REQUIRE(outcome.status == 0);
  return outcome.out;
}

std::string bitcodeOf(const std::string &stem, const std::string &release = "6.4.3") {
  return readFile(deviceLibraries(release) + "/" + stem + ".bc");
}

DeviceLibraryLinker linkerWith(std::vector<llvm::MemoryBufferRef> libraries,
                               LinkOptions options = {}) {
  options.environment.emplace();
  options.libraries = std::move(libraries);
  return DeviceLibraryLinker(options);
}

/// The names of the definitions, which do not depend on the order within a library.
Words definitionsIn(const Kernel &kernel) {
  Words names;
  for (const llvm::GlobalValue &global : kernel->global_values())
    if (!global.isDeclaration())
      names.push_back(global.getName().str());
  llvm::sort(names);
  return names;
}

std::unique_ptr<llvm::Module> parseBeside(const Kernel &kernel, const std::string &name,
                                          const std::string &ir) {
  llvm::SMDiagnostic problem;
  auto module = llvm::parseAssembly({ir, name}, problem, kernel->getContext());
  REQUIRE(module);
  return module;
}

template <typename... Modules> auto listOf(Modules... modules) {
  std::vector<std::unique_ptr<llvm::Module>> list;
  (list.push_back(std::move(modules)), ...);
  return list;
}

std::string fingerprintOf(const DeviceLibraryLinker &linker, const char *target) {
  llvm::Expected<std::string> fingerprint = linker.fingerprint(target);
  if (!fingerprint)
    FAIL(llvm::toString(fingerprint.takeError()));
  return *fingerprint;
}

} // namespace

TEST_CASE("a merged buffer of any name links what the files on disk do") {
  const std::string release = GENERATE("5.2.3", "6.4.3", "7.1");
  const std::string deviceLib = merged(release, {"ockl", "ocml"});
  const DeviceLibraryLinker fromDisk(optionsFor(deviceLibraries(release)));
  for (const char *name : {"device_lib", "ocml.bc"}) {
    const DeviceLibraryLinker fromMemory = linkerWith({{deviceLib, name}});
    for (const char *module : {"xla-shape.ll", "many-functions.ll"}) {
      CAPTURE(release, name, module);
      const Kernel expected = Kernel::fromInput(module);
      const Kernel actual = Kernel::fromInput(module);
      CHECK(actual.link(fromMemory, "gfx90a").files == expected.link(fromDisk, "gfx90a").files);
      CHECK(definitionsIn(actual).size() == definitionsIn(expected).size());
      CHECK(actual->getInstructionCount() == expected->getInstructionCount());
    }
  }
}

TEST_CASE("a buffer's name, and controls that were merged in, count for nothing") {
  const std::string ocml = bitcodeOf("ocml");
  const std::string ockl = bitcodeOf("ockl");
  const std::string daz = bitcodeOf("oclc_daz_opt_on");
  const std::string asan = bitcodeOf("asanrtl");
  const Kernel expected = Kernel::fromInput("many-functions.ll");
  expected.link(DeviceLibraryLinker(optionsFor(deviceLibraries("6.4.3"))), "gfx1100");
  for (const DeviceLibraryLinker &linker :
       {linkerWith({{asan, "a"}, {ockl, ""}, {daz, "b"}, {ocml, ""}}),
        linkerWith({{ocml, "ockl.bc"}, {ockl, "ocml.bc"}})}) {
    const Kernel actual = Kernel::fromInput("many-functions.ll");
    actual.link(linker, "gfx1100");
    CHECK(actual.text() == expected.text());
  }

  const std::string forAnotherChip =
      merged("6.4.3", {"ocml", "ockl", "oclc_isa_version_803", "oclc_wavefrontsize64_on"});
  const Kernel actual = Kernel::fromInput("many-functions.ll");
  CHECK(actual.link(linkerWith({{forAnotherChip, "all"}}), "gfx1100").waveSize == 32);
  CHECK(actual->getInstructionCount() == expected->getInstructionCount());
}

TEST_CASE("all the files of a release serve from memory as they do from disk") {
  const std::string folder = deviceLibraries(GENERATE("2.7.0", "5.2.3", "6.4.3", "10.1"));
  std::map<std::string, std::string> files;
  for (const auto &entry : std::filesystem::directory_iterator(folder))
    if (entry.path().extension() == ".bc")
      files[entry.path()] = readFile(entry.path());
  std::vector<llvm::MemoryBufferRef> buffers;
  buffers.reserve(files.size());
  for (const auto &[name, bytes] : files)
    buffers.emplace_back(bytes, name);
  const Kernel expected = Kernel::fromInput("xla-shape.ll");
  const Kernel actual = Kernel::fromInput("xla-shape.ll");
  CHECK(actual.link(linkerWith(buffers), "gfx906").files ==
        expected.link(DeviceLibraryLinker(optionsFor(folder)), "gfx906").files);
  CHECK(actual.text() == expected.text());
}

TEST_CASE("buffers that cannot serve are refused by their place in the options") {
  const std::string ocml = bitcodeOf("ocml");
  const std::string ockl = bitcodeOf("ockl");
  const std::string older = bitcodeOf("ocml", "5.2.3");
  const auto refusal = [](std::vector<llvm::MemoryBufferRef> libraries, bcr_error_code code) {
    return Kernel::fromInput("xla-shape.ll")
        .refusal(linkerWith(std::move(libraries)), "gfx90a", code);
  };
  checkAdvice(refusal({{ockl, "device_lib"}}, BCR_ERROR_INVALID_ARGUMENT),
              "nothing in LinkOptions::libraries defines ocml", "llvm-link --override");
  checkAdvice(refusal({{ocml, "device_lib"}}, BCR_ERROR_MISSING_FILE), "ockl",
              "LinkOptions::libraries");
  checkAdvice(refusal({{ocml, "new"}, {older, "old"}}, BCR_ERROR_INVALID_ARGUMENT),
              "LinkOptions::libraries[1]", "each library once");
  // As when the bytes are passed as a C string, and end at the first zero.
  checkAdvice(refusal({{ocml.substr(0, ocml.find('\0')), "device_lib"}}, BCR_ERROR_DAMAGED_LIBRARY),
              "LinkOptions::libraries[0]", "with its size");
}

TEST_CASE("linkInputs takes inputs whole, and of libraries what is reached") {
  const Kernel kernel(kernelWithCall("declare float @helper(float)", "float @helper(float 1.0)"));
  const char *helper = R"(
    declare float @wave(float)
    define float @spare() { ret float 0.0 }
    define float @helper(float %x) { %y = call float @wave(float %x) ret float %y })";
  const char *library = R"(
    declare float @__ocml_sin_f32(float)
    define float @unused() { ret float 0.0 }
    define float @wave(float %x) { %y = call float @__ocml_sin_f32(float %x) ret float %y })";
  const char *later = "define float @wave(float %x) { ret float %x }";
  REQUIRE_THAT(llvm::toString(linkInputs(*kernel, listOf(parseBeside(kernel, "helper", helper)),
                                         listOf(parseBeside(kernel, "library", library),
                                                parseBeside(kernel, "later", later)))),
               isEmpty());
  CHECK(definitionsIn(kernel) == Words{"helper", "k", "spare", "wave"});
  const LinkResult result =
      kernel.link(DeviceLibraryLinker(optionsFor(deviceLibraries("6.4.3"))), "gfx90a");
  CHECK(result.files.at(0) == "ocml.bc");
  CHECK(result.warnings.empty());
}

TEST_CASE("linkInputs refuses a duplicate, a null module and one of another context") {
  const Kernel kernel("define void @twice() { ret void }");
  kernel->setModuleIdentifier("first");
  const auto refusal = [&](std::unique_ptr<llvm::Module> input) {
    return llvm::toString(linkInputs(*kernel, listOf(std::move(input))));
  };
  const Kernel other("");
  CHECK_THAT(refusal(nullptr), mentions("is null"));
  CHECK_THAT(refusal(parseBeside(other, "second", "")), mentions("another LLVMContext"));
  CHECK_THAT(refusal(parseBeside(kernel, "second", "define void @twice() { ret void }")),
             mentions("twice") && mentions("first") && mentions("second"));
}

TEST_CASE("the linker's fingerprint changes with the target, an option or a library, and only so") {
  const Scratch scratch;
  LinkOptions options = optionsFor(scratch.addLibraries("bitcode"));
  const DeviceLibraryLinker linker(options);
  const std::string first = fingerprintOf(linker, "gfx90a");
  CHECK(fingerprintOf(DeviceLibraryLinker(options), "gfx90a") == first);
  CHECK(fingerprintOf(linker, "gfx90a:xnack+") != first);
  options.lowerMath = false;
  CHECK(fingerprintOf(DeviceLibraryLinker(options), "gfx90a") != first);
  scratch.write("bitcode/opencl.bc", bitcodeOf("hip"));
  CHECK(fingerprintOf(linker, "gfx90a") != first);

  const std::string older = bitcodeOf("ocml");
  const std::string newer = bitcodeOf("ocml", "7.1");
  const auto inMemory = [&](const std::string &ocml, const char *name) {
    const std::string ockl = bitcodeOf("ockl", ocml == older ? "6.4.3" : "7.1");
    return fingerprintOf(linkerWith({{ocml, name}, {ockl, ""}}), "gfx90a");
  };
  CHECK(inMemory(older, "one") == inMemory(older, "another"));
  CHECK(inMemory(older, "one") != inMemory(newer, "one"));
}

TEST_CASE("lowerMath chooses what goes to ocml, and what is left has a warning with a code") {
  const auto link = [](std::optional<bool> lowerMath, const Kernel &kernel) {
    LinkOptions options = optionsFor(deviceLibraries("6.4.3"));
    options.lowerMath = lowerMath;
    return kernel.link(DeviceLibraryLinker(options), "gfx90a");
  };
  const std::string intrinsic =
      kernelWithCall("declare double @llvm.exp.f64(double)", "double @llvm.exp.f64(double 2.0)");
  const std::string cName = kernelWithCall("declare float @sinf(float)", "float @sinf(float 2.0)");
  CHECK(llvm::is_contained(link(std::nullopt, Kernel(intrinsic)).files, "ocml.bc"));
  CHECK(link(false, Kernel(intrinsic)).files.empty());

  const LinkResult left = link(std::nullopt, Kernel(cName));
  CHECK(left.warningCodes == std::vector{BCR_WARNING_UNDEFINED_SYMBOL});
  checkAdvice(left.warnings.at(0), "sinf", "LinkOptions::lowerMath");
  const LinkResult lowered = link(true, Kernel(cName));
  CHECK(lowered.warningCodes.empty());
  CHECK(llvm::is_contained(lowered.files, "ocml.bc"));
}

TEST_CASE("the C++ API's errors name its own options, and no flag, command or package") {
  const Scratch scratch;
  const auto check = [](const LinkOptions &options, const char *module, const char *target,
                        bcr_error_code code, const char *option) {
    const std::string message =
        Kernel::fromInput(module).refusal(DeviceLibraryLinker(options), target, code);
    CHECK_THAT(message, mentions(option) && !mentions(" --") && !mentions("[--") &&
                            !mentions("`") && !mentions("package") && !mentions("conda install"));
  };
  LinkOptions options = optionsFor("");
  options.sysroot = scratch.root();
  check(options, "exp.ll", "gfx90a", BCR_ERROR_NOT_FOUND, "LinkOptions::libraries");
  check(options, "exp.ll", "a GPU", BCR_ERROR_INVALID_TARGET, "gfx90a");
  check(options, "exp.ll", "", BCR_ERROR_NO_TARGET, "gfx");
  options.rocmPath = scratch.makeFolder("empty");
  check(options, "exp.ll", "gfx90a", BCR_ERROR_NOT_FOUND, "LinkOptions::rocmPath");

  options = optionsFor(scratch.addLibraries("bitcode", "5.2.3"));
  const char *path = "LinkOptions::deviceLibPath";
  check(options, "realtime.ll", "gfx1100", BCR_ERROR_UNSUPPORTED_TARGET, path);
  LinkOptions other = options;
  other.codeObjectVersion = 5;
  check(other, "code-object-4.ll", "gfx90a", BCR_ERROR_CONFLICT, "LinkOptions::codeObjectVersion");
  other = options;
  other.strict = true;
  check(other, "libm-sin.ll", "gfx90a", BCR_ERROR_STRICT, "LinkOptions::strict");
  scratch.write("bitcode/ockl.bc", "damaged");
  check(options, "wave-sum.ll", "gfx90a", BCR_ERROR_DAMAGED_LIBRARY, path);
  scratch.remove("bitcode/ockl.bc");
  check(options, "wave-sum.ll", "gfx90a", BCR_ERROR_MISSING_FILE, path);
}
