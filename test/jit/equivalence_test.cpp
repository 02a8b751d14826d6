// Speed changes no result: the library's links against llvm::Linker's and clang's.
#include "emulated_run.h"
#include "kernel.h"
#include "kernels.h"
#include "plain_link.h"

#include <llvm/Bitcode/BitcodeWriter.h>

#include <cmath>
#include <regex>
#include <set>

using namespace bcresolve;
using namespace bcresolve::test;

namespace {

/// Links the files that clang would, so that the controls are AMD's own and nothing is folded.
void linkPlainly(llvm::Module &module, const Words &listingArguments) {
  const test::Outcome listed = Scratch().bcresolve(Words{"ls"} + listingArguments);
  REQUIRE(listed.status == 0);
  module.setDataLayout(module.getTargetTriple().computeDataLayout());
  benchmark::linkFiles(module, listed.lines());
}

/// The results of kernel `k` on the emulator, for 1024 inputs to each of its `functions`.
std::string resultsOf(llvm::Module &module, const std::string &target, const Words &functions) {
  const double edges[] = {0.0,          -0.0,  1,      -1,    HUGE_VAL, -HUGE_VAL,
                          std::nan(""), 1e-40, 1e-310, -87.4, 1e30,     1e300};
  std::vector<double> slots;
  for (const std::string &function : functions)
    for (size_t index = 0; index < 1024; ++index) {
      const auto step = static_cast<double>(index);
      double slot = index < std::size(edges) ? edges[index]
                                             : std::sin(step) * std::exp2(std::fmod(step, 14) - 6);
      if (const auto single = static_cast<float>(slot); llvm::StringRef(function).ends_with("f32"))
        std::memcpy(&slot, &single, sizeof single);
      slots.push_back(slot);
    }
  if (!module.getModuleFlag("amdhsa_code_object_version"))
    module.addModuleFlag(llvm::Module::Error, "amdhsa_code_object_version", 400);
  std::string bitcode;
  llvm::raw_string_ostream stream(bitcode);
  llvm::WriteBitcodeToFile(module, stream);
  const auto bytes = [&] {
    return std::string(reinterpret_cast<const char *>(slots.data()), slots.size() * sizeof(double));
  };
  const std::string before = bytes();
  const Emulated emulated(buildDirectory() + "/" CHILD_DIR, deviceLibraries("6.4.3"));
  benchmark::orExit(
      emulated.run(benchmark::orExit(emulated.compile(bitcode, target)), "k", 1, 1024, slots));
  const std::string after = bytes();
  REQUIRE((after != before));
  return after;
}

/// The slots whose bits differ, as "FUNCTION, input N".
Words differences(const std::string &left, const std::string &right, const Words &functions) {
  Words found;
  for (size_t slot = 0; slot < left.size() / 8; ++slot)
    if (left.compare(8 * slot, 8, right, 8 * slot, 8) != 0)
      found.push_back(functions[slot / 1024] + ", input " + std::to_string(slot % 1024));
  return found;
}

std::set<std::string> undefinedSymbols(const llvm::Module &module) {
  std::set<std::string> names;
  for (const llvm::GlobalValue &global : module.global_values())
    if (global.isDeclaration() && !global.use_empty() && !global.getName().starts_with("llvm."))
      names.insert(global.getName().str());
  return names;
}

std::string attributesThatMatter(const llvm::Function &function) {
  std::string text = function.hasInternalLinkage() ? "internal" : "not internal";
  for (const char *key :
       {"target-cpu", "target-features", "denormal-fp-math", "denormal-fp-math-f32"})
    text += " " + function.getFnAttribute(key).getAsString();
  return text;
}

} // namespace

TEST_CASE("a fast link and a plain one give the same bits on the emulator",
          "[slow][uninstrumented]") {
  const auto [release, target, flag] = GENERATE(table<std::string, std::string, std::string>(
      {{"2.7.0", "gfx803", "--no-daz"},
       {"2.7.0", "gfx906", "--daz"},
       {"5.2.3", "gfx90a", "--no-correctly-rounded-sqrt"},
       {"5.2.3", "gfx1030", "--unsafe-math"},
       {"6.4.3", "gfx803", "--daz"},
       {"6.4.3", "gfx942", "--no-daz"},
       {"6.4.3", "gfx1201", "--finite-only"}}));
  CAPTURE(release, target, flag);
  LinkOptions options = optionsFor(deviceLibraries(release));
  options.codeObjectVersion = 4;
  options.unsafeMath = flag == "--unsafe-math";
  options.finiteOnly = flag == "--finite-only";
  options.correctlyRoundedSqrt = flag != "--no-correctly-rounded-sqrt";
  if (flag == "--daz" || flag == "--no-daz")
    options.daz = flag == "--daz";

  benchmark::KernelShape shape = benchmark::kernelCalling(flag == "--no-daz" ? 106 : 32);
  // A plain link leaves these with the faults that ours cures.
  llvm::erase_if(shape.functions, [](const std::string &name) {
    return std::regex_search(name, std::regex("expm1|log1p|gamma|round|(sin|cos)pi|[ijy]1_"));
  });
  llvm::LLVMContext context;
  const auto fast = benchmark::buildKernel(shape, context);
  const auto plain = benchmark::buildKernel(shape, context);
  benchmark::orExit(DeviceLibraryLinker(options).link(*fast, target));
  linkPlainly(*plain, {target, flag, "--code-object-version=4", "--device-lib-path",
                       options.deviceLibPath});
  CHECK(undefinedSymbols(*fast) == undefinedSymbols(*plain));
  const Words different = differences(resultsOf(*fast, target, shape.functions),
                                      resultsOf(*plain, target, shape.functions), shape.functions);
  CAPTURE(different);
  CHECK(different.empty());
}

TEST_CASE("a module's own definition replaces the library's, also inside the library") {
  const std::string folder = deviceLibraries("6.4.3");
  const std::string linkage = GENERATE("", "weak", "internal");
  CAPTURE(linkage);
  // ocml's erfcinv calls its erfinv.
  const std::string ir = "target triple = \"amdgcn-amd-amdhsa\" define " + linkage + R"(
    float @__ocml_erfinv_f32(float %x) { ret float 42.0 }
    declare float @__ocml_erfcinv_f32(float)
    declare void @from_elsewhere()
    define void @other() { call void @from_elsewhere() ret void }
    define amdgpu_kernel void @k(ptr addrspace(1) %out) {
      %result = call float @__ocml_erfcinv_f32(float 0.875)
      store float %result, ptr addrspace(1) %out
      ret void
    })";
  const Kernel fast(ir), plain(ir);
  fast.link(DeviceLibraryLinker(optionsFor(folder)), "gfx90a");
  linkPlainly(*plain, {"gfx90a", "--device-lib-path", folder});
  CHECK(undefinedSymbols(*fast) == std::set<std::string>{"from_elsewhere"});
  CHECK(undefinedSymbols(*plain) == undefinedSymbols(*fast));

  for (llvm::Module *module : {&*fast, &*plain})
    module->getFunction("other")->eraseFromParent();
  const std::string results = resultsOf(*fast, "gfx90a", {"f32"});
  CHECK((results == resultsOf(*plain, "gfx90a", {"f32"})));
  float first = 0;
  std::memcpy(&first, results.data(), sizeof first);
  CHECK((first == 42) == (linkage != "internal"));
}

TEST_CASE("a second link changes nothing, or adds only what is new") {
  const std::string folder = deviceLibraries(GENERATE("5.2.3", "6.4.3"));
  const DeviceLibraryLinker linker(optionsFor(folder));
  const Kernel kernel = Kernel::fromInput("four-functions.ll");
  kernel.link(linker, "gfx803");
  const std::string once = kernel.text();
  CHECK(kernel.link(linker, "").files.empty());
  CHECK(kernel.text() == once);
  kernel.refusal(linker, "gfx90a", BCR_ERROR_CONFLICT);

  // cos shares its argument reduction with the sin that is now internal to the module.
  const Kernel plain = Kernel::fromInput("four-functions.ll");
  const Words listing = {"gfx803", "--device-lib-path", folder};
  linkPlainly(*plain, listing);
  for (llvm::Module *module : {&*kernel, &*plain}) {
    llvm::Function *sine = module->getFunction("__ocml_sin_f32");
    sine->replaceAllUsesWith(
        module->getOrInsertFunction("__ocml_cos_f32", sine->getFunctionType()).getCallee());
  }
  kernel.link(linker, "gfx803");
  linkPlainly(*plain, listing);
  CHECK(undefinedSymbols(*kernel).empty());
  CHECK((resultsOf(*kernel, "gfx803", Words(4, "f32")) ==
         resultsOf(*plain, "gfx803", Words(4, "f32"))));
}

TEST_CASE("linked functions have the attributes that clang gives them") {
  const auto [release, target, flag] = GENERATE(table<std::string, std::string, std::string>(
      {{"6.4.3", "gfx803", "-fgpu-flush-denormals-to-zero"},
       {"6.4.3", "gfx803", "-fno-gpu-flush-denormals-to-zero"},
       {"6.4.3", "gfx908:sramecc+:xnack-", "-fgpu-flush-denormals-to-zero"},
       {"6.4.3", "gfx942", "-fdenormal-fp-math=preserve-sign"},
       {"6.4.3", "gfx1100", "-mno-wavefrontsize64"},
       {"6.4.3", "gfx1201", "-mwavefrontsize64"},
       {"5.2.3", "gfx803", "-fgpu-flush-denormals-to-zero"},
       {"5.2.3", "gfx90a", "-fno-gpu-flush-denormals-to-zero"}}));
  CAPTURE(release, target, flag);
  const std::string folder = deviceLibraries(release);
  const Words clang = {systemProgram("clang-22"),
                       "-x",
                       "hip",
                       input("sin.hip"),
                       "--cuda-device-only",
                       "--offload-arch=" + target,
                       "-nogpuinc",
                       "-mcode-object-version=5",
                       "-O1",
                       "-Xclang",
                       "-disable-llvm-passes",
                       "-S",
                       "-emit-llvm",
                       "-o",
                       "-",
                       flag};
  const Kernel byClang(run(clang + Words{"--rocm-device-lib-path=" + folder}, {}).out);
  const Kernel ours(run(clang + Words{"-nogpulib"}, {}).out);
  ours.link(DeviceLibraryLinker(optionsFor(folder)), "");

  CHECK(ours->getDataLayoutStr() == byClang->getDataLayoutStr());
  CHECK(ours->getTargetTriple().str() == byClang->getTargetTriple().str());
  for (const char *name : {"__ocml_sin_f32", "__ocmlpriv_trigred_f32"}) {
    REQUIRE((ours->getFunction(name) && byClang->getFunction(name)));
    CHECK(attributesThatMatter(*ours->getFunction(name)) ==
          attributesThatMatter(*byClang->getFunction(name)));
  }
}
