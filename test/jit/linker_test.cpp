// The C++ API, as a JIT author meets it.
#include "kernel.h"

#include <llvm/IR/DiagnosticHandler.h>
#include <llvm/Support/CommandLine.h>

using namespace bcresolve;
using namespace bcresolve::test;

namespace {

DeviceLibraryLinker linkerFor(const char *release) {
  return DeviceLibraryLinker(optionsFor(deviceLibraries(release)));
}

LinkOptions searching(const Scratch &scratch) {
  LinkOptions options = optionsFor("");
  options.sysroot = scratch.root();
  return options;
}

} // namespace

TEST_CASE("the one-liner links, and follows a change of the environment") {
  for (const auto &[release, version] : {std::pair{"6.4.3", "i32 500"}, {"5.2.3", "i32 400"}}) {
    setenv("HIP_DEVICE_LIB_PATH", deviceLibraries(release).c_str(), 1);
    const Kernel kernel = Kernel::fromInput("four-functions.ll");
    REQUIRE(llvm::toString(linkDeviceLibraries(*kernel, "gfx90a")).empty());
    CHECK(kernel->getFunction("__ocml_sin_f32")->hasInternalLinkage());
    CHECK_THAT(kernel.text(), mentions(std::string("amdhsa_code_object_version\", ") + version));
  }
  unsetenv("HIP_DEVICE_LIB_PATH");
}

TEST_CASE("a link reports its choices and records them in the module") {
  const Kernel kernel = Kernel::fromInput("wave-sum.ll");
  const LinkResult result = kernel.link(linkerFor("6.4.3"), "GFX1010:xnack-");
  CHECK(result.target == "gfx1010:xnack-");
  CHECK(result.processor == "gfx1010");
  CHECK(result.features == "-xnack,+wavefrontsize32");
  CHECK(result.waveSize == 32);
  CHECK(result.codeObjectVersion == 5);
  CHECK(result.directory == deviceLibraries("6.4.3"));
  CHECK(result.files ==
        Words{"ockl.bc", "oclc_wavefrontsize64_off.bc", "oclc_isa_version_1010.bc"});
  CHECK(result.warnings.empty());
  CHECK_THAT(kernel->getFunction("k")->getFnAttribute("target-features").getValueAsString().str(),
             mentions("+wavefrontsize32,-xnack"));
}

TEST_CASE("a failed link says why and leaves the module as it was") {
  const DeviceLibraryLinker linker = linkerFor("6.4.3");
  CHECK_THAT(Kernel::fromInput("misspelt.ll").refusal(linker, "gfx90a", BCR_ERROR_UNDEFINED_SYMBOL),
             mentions("did you mean __ocml_sin_f32"));
  CHECK_THAT(Kernel::fromInput("exp.ll").refusal(linker, "gxf90a", BCR_ERROR_INVALID_TARGET),
             mentions("gfx90a"));
  CHECK_THAT(Kernel::fromInput("exp.ll").refusal(linker, "gfx940", BCR_ERROR_UNSUPPORTED_TARGET),
             mentions("LLVM 22 no longer knows gfx940"));
  CHECK_THAT(Kernel(kernelWithCall("declare double @__ocml_sin_f32(double)",
                                   "double @__ocml_sin_f32(double 1.0)"))
                 .refusal(linker, "gfx90a", BCR_ERROR_INVALID_MODULE),
             mentions("float (float) in " + deviceLibraries("6.4.3") + "/ocml.bc"));
  CHECK_THAT(Kernel::fromInput("realtime.ll")
                 .refusal(linkerFor("5.2.3"), "gfx701", BCR_ERROR_UNSUPPORTED_FUNCTION),
             mentions("needs the feature s-memrealtime"));

  const std::string sampling = "declare void @__ockl_image_sample_grad_1D() @address = global ptr "
                               "@__ockl_image_sample_grad_1D";
  CHECK_THAT(Kernel(sampling).refusal(linker, "gfx942", BCR_ERROR_UNSUPPORTED_FUNCTION),
             mentions("extended-image-insts"));
  CHECK(Kernel(sampling).link(linker, "gfx1100").files.at(0) == "ockl.bc");

  LinkOptions options = optionsFor(deviceLibraries("6.4.3"));
  options.waveSize = 16;
  CHECK_THAT(Kernel::fromInput("exp.ll").refusal(DeviceLibraryLinker(options), "gfx90a",
                                                 BCR_ERROR_INVALID_ARGUMENT),
             mentions("32 or 64"));
}

TEST_CASE("a function that would abort the host's back end is refused") {
  for (const Words &row : std::vector<Words>{
           {"5.2.3", "gfx90a", "__ocml_native_sin_f64", "llvm.sin.f64"},
           {"6.4.3", "gfx1201", "__ockl_gws_init", "llvm.amdgcn.ds.gws.init"},
           {"6.4.3", "gfx942", "__ockl_image_load_2D", "llvm.amdgcn.image.load"},
           {"7.1", "gfx1250", "__ockl_image_load_1Db", "buffer.load.format"},
           {"6.4.3", "gfx90a", "__ockl_image_sample_lod_2D", "extended-image-insts"},
           {"6.4.3", "gfx701", "__ockl_image_loadh_2D", "v4f16"},
           {"6.4.3", "gfx701", "__ocml_mul_rtz_f16", "constrained"},
           {"2.7.0", "gfx701", "__ockl_readuplane_i32", "bpermute"},
           {"6.4.3", "gfx600", "__ockl_fprintf_append_string_n", "a generic address"},
           {"6.4.3", "gfx600", "__ockl_printf_begin", "an atomic update"}}) {
    const Kernel kernel("declare void @" + row[2] + "()\n@address = global ptr @" + row[2]);
    CHECK_THAT(kernel.refusal(DeviceLibraryLinker(optionsFor(deviceLibraries(row[0]))),
                              row[1].c_str(), BCR_ERROR_UNSUPPORTED_FUNCTION),
               mentions(row[2] + " cannot run on " + row[1]) && mentions(row[3]));
  }
}

TEST_CASE("a module that needs no library needs no ROCm") {
  const Scratch scratch;
  const DeviceLibraryLinker linker(searching(scratch));
  const Kernel kernel(
      kernelWithCall("declare float @llvm.fabs.f32(float)", "float @llvm.fabs.f32(float 1.0)"));
  const LinkResult result = kernel.link(linker, "gfx1100");
  CHECK(result.files.empty());
  CHECK(result.directory.empty());
  CHECK(result.waveSize == 32);

  Kernel::fromInput("exp.ll").refusal(linker, "gfx1100", BCR_ERROR_NOT_FOUND);
  // A failure is not remembered.
  const std::string folder = scratch.addLibraries("opt/rocm/amdgcn/bitcode");
  CHECK(Kernel::fromInput("exp.ll").link(linker, "gfx1100").directory == folder);
}

TEST_CASE("a symbol that is no device library's stays undefined, with a warning") {
  const std::string ir = kernelWithCall("declare float @sinf(float)", "float @sinf(float 1.0)");
  const Kernel kernel(ir);
  const LinkResult result = kernel.link(linkerFor("6.4.3"), "gfx90a");
  CHECK(kernel->getFunction("sinf")->isDeclaration());
  REQUIRE(result.warnings.size() == 1);
  CHECK_THAT(result.warnings[0], mentions("call __ocml_sin_f32"));

  LinkOptions options = optionsFor(deviceLibraries("6.4.3"));
  options.strict = true;
  Kernel(ir).refusal(DeviceLibraryLinker(options), "gfx90a", BCR_ERROR_STRICT);
}

TEST_CASE("libraries from memory need no file, and get their controls generated") {
  const std::string folder = deviceLibraries("6.4.3");
  const Kernel fromDisk = Kernel::fromInput("many-functions.ll");
  fromDisk.link(linkerFor("6.4.3"), "gfx90a");

  const Scratch empty;
  LinkOptions options = searching(empty);
  std::string ocml = readFile(folder + "/ocml.bc");
  std::string ockl = readFile(folder + "/ockl.bc");
  options.libraries = {{ocml, "ocml.bc"}, {ockl, "embedded/ockl.bc"}};
  const DeviceLibraryLinker linker(options);
  ockl.assign(ockl.size(), 'x');
  const Kernel fromMemory = Kernel::fromInput("many-functions.ll");
  CHECK(fromMemory.link(linker, "gfx90a").directory.empty());
  CHECK(fromMemory.text() == fromDisk.text());

  CHECK_THAT(Kernel::fromInput("wave-sum.ll")
                 .refusal(DeviceLibraryLinker(options), "gfx90a", BCR_ERROR_DAMAGED_LIBRARY),
             mentions("ockl.bc"));
}

TEST_CASE("modules that use only ocml never have opencl or ockl read") {
  const Scratch scratch;
  const std::string folder = scratch.addLibraries("bitcode");
  scratch.write("bitcode/opencl.bc", "reading this would be an error");
  scratch.write("bitcode/ockl.bc", "reading this would be an error");
  const DeviceLibraryLinker linker(optionsFor(folder));
  for (int count = 0; count < 300; ++count)
    REQUIRE(Kernel::fromInput("exp.ll").link(linker, "gfx90a").files.at(0) == "ocml.bc");
  CHECK_THAT(Kernel::fromInput("wave-sum.ll").refusal(linker, "gfx90a", BCR_ERROR_DAMAGED_LIBRARY),
             mentions(folder + "/ockl.bc"));
}

TEST_CASE("libraries replaced on disk are never mixed with pieces of the old ones") {
  const Scratch scratch;
  const std::string folder = scratch.addLibraries("bitcode", "5.2.3");
  LinkOptions options = optionsFor(folder);
  options.codeObjectVersion = 4;
  const DeviceLibraryLinker linker(options);
  // This caches the old exp, and leaves the old ockl unread.
  Kernel::fromInput("exp.ll").link(linker, "gfx90a");
  const Kernel old = Kernel::fromInput("four-functions.ll");
  old.link(DeviceLibraryLinker(options), "gfx90a");

  SECTION("by new files") {
    scratch.addLibraries("bitcode", "6.4.3");
  }
  SECTION("in place") {
    for (const char *name : {"/ocml.bc", "/ockl.bc"})
      REQUIRE(run({"/bin/cp", deviceLibraries("6.4.3") + name, folder + name}, {}).status == 0);
  }
  const Kernel cached = Kernel::fromInput("four-functions.ll");
  const Kernel fresh = Kernel::fromInput("four-functions.ll");
  cached.link(linker, "gfx90a");
  fresh.link(DeviceLibraryLinker(options), "gfx90a");
  CHECK(cached.text() == fresh.text());
  CHECK(cached.text() != old.text());
}

TEST_CASE("a link leaves the host's diagnostic handler and LLVM's options alone") {
  struct Counting : llvm::DiagnosticHandler {
    int calls = 0;
    bool handleDiagnostics(const llvm::DiagnosticInfo &) override { return ++calls > 0; }
  };
  // With llvm::Linker, this flag is an error and ROCm 2.7's data layout a warning.
  const Kernel kernel(readFile(input("four-functions.ll")) +
                      "!llvm.module.flags = !{!0}\n!0 = !{i32 1, !\"wchar_size\", i32 2}\n");
  auto owned = std::make_unique<Counting>();
  const Counting *handler = owned.get();
  kernel->getContext().setDiagnosticHandler(std::move(owned));
  const size_t optionCount = llvm::cl::getRegisteredOptions().size();
  kernel.link(linkerFor("2.7.0"), "gfx906");
  REQUIRE(kernel->getContext().getDiagHandlerPtr() == handler);
  CHECK(handler->calls == 0);
  CHECK(llvm::cl::getRegisteredOptions().size() == optionCount);
}

TEST_CASE("the sanitizer's runtime is linked whole and stays visible") {
  LinkOptions options = optionsFor(deviceLibraries(GENERATE("5.2.3", "6.4.3")));
  options.asan = true;
  const Kernel kernel = Kernel::fromInput("exp.ll");
  CHECK(kernel.link(DeviceLibraryLinker(options), "gfx90a:xnack+").files.at(0) == "asanrtl.bc");
  const llvm::Function *report = kernel->getFunction("__asan_report_load4");
  REQUIRE(report);
  CHECK_FALSE(report->isDeclaration());
  CHECK_FALSE(report->hasLocalLinkage());
  CHECK(kernel->getFunction("__ocml_exp_f32")->hasLocalLinkage());
}
