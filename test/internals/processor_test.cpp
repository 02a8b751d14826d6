// The processor table, against LLVM's own and against AMD's ISA files.
#include "llvm_versions/llvm_compat.h"
#include "target/feature_names.h"
#include "target/processor.h"
#include "testing.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/TargetParser/TargetParser.h>

#include <filesystem>

namespace bcresolve::test {

TEST_CASE("each processor and alias has the traits that LLVM gives it") {
  namespace amdgpu = llvm::AMDGPU;
  llvm::SmallVector<StringRef> names;
  amdgpu::fillValidArchListAMDGCN(names);
  REQUIRE(names.size() > 60);
  for (StringRef name : names) {
    CAPTURE(name.str());
    const amdgpu::GPUKind kind = amdgpu::parseArchAMDGCN(name);
    const auto has = [&](unsigned feature) {
      return (amdgpu::getArchAttrAMDGCN(kind) & feature) != 0;
    };
    const amdgpu::IsaVersion isa = amdgpu::getIsaVersion(name);
    const Processor ours = findProcessor(name).value_or(Processor());
    CHECK(ours.known);
    CHECK(ours.name == amdgpu::getArchNameAMDGCN(kind).str());
    CHECK((ours.hasXnack && !ours.alwaysReplays) ==
          (has(amdgpu::FEATURE_XNACK) && !has(amdgpu::FEATURE_XNACK_ALWAYS)));
    CHECK(ours.alwaysReplays == has(amdgpu::FEATURE_XNACK_ALWAYS));
    CHECK((ours.hasSramEcc && ours.firstLlvmWithSramEcc <= LLVM_VERSION_MAJOR) ==
          has(amdgpu::FEATURE_SRAMECC));
    CHECK(ours.hasWave32 == has(amdgpu::FEATURE_WAVE32));
    CHECK(ours.flushesDenormals ==
          !(has(amdgpu::FEATURE_FAST_FMA_F32) && has(amdgpu::FEATURE_FAST_DENORMAL_F32)));
    if (!ours.isGeneric())
      CHECK(ours.isaNumber == 1000 * isa.Major + 100 * isa.Minor + isa.Stepping);
  }
}

TEST_CASE("the table says which of LLVM 15, 19 and 22 know each processor") {
  const unsigned major = GENERATE(15U, 19U, 22U);
  const std::string help =
      run({systemProgram(compose("llc-{0}", major)), "-march=amdgcn", "-mcpu=help"}, {}).err;
  for (StringRef name : knownProcessorNames()) {
    CAPTURE(major, name.str());
    const Processor processor = *findProcessor(name);
    CHECK(
        StringRef(help).contains(compose("Select the {0} processor", name)) ==
        (processor.firstLlvm <= major && (processor.lastLlvm == 0 || major <= processor.lastLlvm)));
  }
}

TEST_CASE("the table of features has all that LLVM 15, 19 and 22 know") {
  const unsigned major = GENERATE(15U, 19U, 22U);
  const std::string help =
      run({systemProgram(compose("llc-{0}", major)), "-march=amdgcn", "-mattr=help"}, {}).err;
  const std::vector<StringRef> lines = textLines(
      StringRef(help).split("Available features for this target:").second.split("Use +").first);
  REQUIRE(lines.size() > 140);
  for (StringRef line : lines) {
    CAPTURE(major, line.str());
    CHECK(surelyKnowsFeature(major, line.split(' ').first));
  }
  CHECK(surelyLacksFeature(major, "cube-insts") == !StringRef(help).contains(" cube-insts "));
}

TEST_CASE("the data layout that is written for another LLVM 22 is this one's") {
  CHECK(amdgpuDataLayoutOf(LLVM_VERSION_MAJOR) == amdgpuDataLayout());
}

TEST_CASE("every installed ISA file holds the table's number") {
  const std::string release = GENERATE("2.7.0", "5.2.3", "6.4.3");
  size_t count = 0;
  for (const auto &entry : std::filesystem::directory_iterator(deviceLibraries(release))) {
    const std::string name = StringRef(entry.path().filename().native()).split('.').first.str();
    StringRef ending = name;
    if (!ending.consume_front("oclc_isa_version_"))
      continue;
    const Processor processor = findProcessor("gfx" + ending.str()).value_or(Processor());
    CHECK(processor.known);
    CHECK_THAT(run({systemProgram("llvm-dis-19"), entry.path(), "-o", "-"}, {}).out,
               mentions(compose("constant i32 {0},", processor.isaNumber)));
    ++count;
  }
  CHECK(count >= 15);
}

} // namespace bcresolve::test
