// Bitcode of an LLVM that does not exist yet, made by changing the records of this one's.
#include "crafted_library.h"

#include "llvm_versions/host_llvm.h"
#include "translate/bitstream_tree.h"
#include "translate/newer_bitcode.h"
#include "worker/link/module_io.h"

#include <llvm/Bitcode/LLVMBitCodes.h>

#include <functional>
#include <random>

using namespace bcresolve;
using namespace bcresolve::test;
using namespace llvm::bitc;

namespace {

using Change = std::function<void(BitEntry &)>;

/// The first record with that code in a block with that ID.
BitEntry *findRecord(BitEntry &parent, unsigned block, unsigned code) {
  for (BitEntry &child : parent.children) {
    if (parent.isBlock && parent.code == block && child.isRecord(code))
      return &child;
    if (BitEntry *found = findRecord(child, block, code))
      return found;
  }
  return nullptr;
}

Change inRecord(unsigned block, unsigned code, const Change &change) {
  return [=](BitEntry &file) {
    BitEntry *record = findRecord(file, block, code);
    REQUIRE(record);
    change(*record);
  };
}

Change newCode(unsigned block, unsigned code) {
  return inRecord(block, code, [](BitEntry &record) { record.code = 99; });
}

std::string rewritten(const std::string &bitcode, const char *producer, const Change &change = {}) {
  BitEntry file = llvm::cantFail(readBitstream(bitcode));
  findRecord(file, IDENTIFICATION_BLOCK_ID, IDENTIFICATION_CODE_STRING)->setText(producer);
  // They hold offsets into the old file.
  findRecord(file, MODULE_BLOCK_ID, MODULE_CODE_VSTOFFSET)->isDropped = true;
  file.findBlock(MODULE_BLOCK_ID)->findBlock(VALUE_SYMTAB_BLOCK_ID)->isDropped = true;
  if (change)
    change(file);
  return writeBitstream(file);
}

/// Each kind of record that a test changes occurs first in what __ocml_odd_f32 reaches.
const std::string oddFunctions = R"(
@table = internal addrspace(4) constant [2 x i16] [i16 3, i16 4]
@__ocml_alias_f32 = alias float (float), ptr @__ocml_odd_f32
define float @__ocml_odd_f32(float %x) cold {
  %old = atomicrmw add ptr null, i64 77 monotonic
  %wide = fpext float %x to fp128
  store volatile ptr addrspace(4) @table, ptr null
  %y = call float @helper(float %x)
  ret float %y
}
define internal float @helper(float %x) {
  %y = freeze float %x
  ret float %y
}
!note = !{!0}
!0 = !{!"text"}
)";

struct Novelty {
  const char *gap;
  Change change;
};

std::vector<Novelty> novelties() {
  const auto inBody = [](unsigned code, const Change &change) {
    return inRecord(FUNCTION_BLOCK_ID, code, change);
  };
  const auto inGroup = [](const Change &change) {
    return inRecord(PARAMATTR_GROUP_BLOCK_ID, PARAMATTR_GRP_CODE_ENTRY, change);
  };
  return {
      {"attribute kind 200", inGroup([](BitEntry &group) { group.fields[3] = 200; })},
      {"an attribute of form 9", inGroup([](BitEntry &group) { group.fields[2] = 9; })},
      {"type record 99", newCode(TYPE_BLOCK_ID_NEW, TYPE_CODE_FP128)},
      {"constant record 99", newCode(CONSTANTS_BLOCK_ID, CST_CODE_DATA)},
      {"constant record 99", newCode(CONSTANTS_BLOCK_ID, CST_CODE_INTEGER)},
      {"instruction record 99", newCode(FUNCTION_BLOCK_ID, FUNC_CODE_INST_FREEZE)},
      {"atomic operation 30",
       inBody(FUNC_CODE_INST_ATOMICRMW, [](BitEntry &update) { update.fields[2] = 30; })},
      {"cast operation 14",
       inBody(FUNC_CODE_INST_CAST, [](BitEntry &cast) { cast.fields[2] = 14; })},
      {"a longer form of instruction record",
       inBody(FUNC_CODE_INST_STORE, [](BitEntry &store) { store.fields.push_back(1); })},
      {"field 29 of module record", inRecord(MODULE_BLOCK_ID, MODULE_CODE_FUNCTION,
                                             [](BitEntry &function) {
                                               function.fields.resize(29);
                                               function.fields.push_back(1);
                                             })},
  };
}

std::optional<std::string> translation(unsigned reader, const std::string &bitcode) {
  Expected<std::optional<std::string>> result = translatedFor(reader, bitcode, "ocml.bc");
  if (!result)
    FAIL(llvm::toString(result.takeError()));
  return *result;
}

std::string realOcml(const char *release) {
  return readFile(deviceLibraries(release) + "/ocml.bc");
}

} // namespace

TEST_CASE("a function that needs something unknown is refused by name, and the rest still serves") {
  const Scratch scratch;
  for (const Novelty &novelty : novelties()) {
    CAPTURE(novelty.gap);
    const std::string library = rewritten(libraryOf(oddFunctions), "LLVM99", novelty.change);
    const DeviceLibraryLinker linker = linkerWithOcml(library);
    for (const std::string stem : {"odd", "alias"})
      CHECK_THAT(callerOf(stem).refusal(linker, "gfx90a", BCR_ERROR_UNSUPPORTED_FUNCTION),
                 mentions("__ocml_" + stem) && mentions(novelty.gap) &&
                     mentions("newer than LLVM"));
    const Kernel sound = callerOf("sound");
    sound.link(linker, "gfx90a");
    CHECK_THAT(sound.text(), mentions("fadd float %0, 1.0"));

    // Another program gets a valid file, in which that much is undefined.
    const std::string copy = scratch.write("copy.bc", translation(19, library).value_or(""));
    const Outcome verified = run({systemProgram("opt-19"), "-passes=verify", "-S", copy}, {});
    CHECK(verified.status == 0);
    CHECK_THAT(verified.out, mentions("define float @__ocml_sound_f32") &&
                                 (mentions("declare float @__ocml_odd_f32") ||
                                  mentions("declare dso_local float @helper.untranslated") ||
                                  mentions("= external dso_local addrspace(4) constant")));
  }
}

TEST_CASE("a user's module is refused only for what it needs") {
  const Change change = newCode(FUNCTION_BLOCK_ID, FUNC_CODE_INST_FREEZE);
  const auto parse = [&](const std::string &ir) {
    Expected<worker::ParsedModule> module =
        worker::ParsedModule::parse(rewritten(libraryOf(ir), "LLVM99", change), "k.bc");
    return module ? module->text() : takeDiagnostic(module.takeError()).render();
  };
  checkAdvice(parse(oddFunctions), "in k.bc: it uses instruction record 99", "later than 22");
  const std::string body = " void @unused() {\n%y = freeze i8 0\nret void\n}";
  CHECK_THAT(parse("define internal" + body), mentions("@__ocml_sound_f32") && !mentions("unused"));
  checkAdvice(parse("define linkonce_odr amdgpu_kernel" + body), "cannot read unused",
              "later than 22");
}

TEST_CASE("a file that cannot even be numbered is refused whole") {
  const Novelty novelty =
      GENERATE(Novelty{"metadata record 99", newCode(METADATA_BLOCK_ID, METADATA_NODE)},
               Novelty{"module record 99", newCode(MODULE_BLOCK_ID, MODULE_CODE_SOURCE_FILENAME)});
  const std::string library = rewritten(libraryOf(oddFunctions), "LLVM99", novelty.change);
  checkAdvice(
      callerOf("sound").refusal(linkerWithOcml(library), "gfx90a", BCR_ERROR_INCOMPATIBLE_LLVM),
      novelty.gap, "built by LLVM 22 or earlier");
  const Scratch scratch;
  scratch.write("new/ocml.bc", library);
  scratch.write("new/ockl.bc", library);
  const Words listing = {"ls", "gfx90a", "--device-lib-path", scratch.path("new"), "--llvm"};
  checkRefusal(scratch.bcresolve(listing + Words{"22"}), 1, "written by LLVM 99", "22 or earlier");
  CHECK(scratch.bcresolve(listing + Words{"99"}).status == 0);
}

TEST_CASE("an intrinsic that is unknown, or has another type, refuses only its callers") {
  const auto [intrinsic, expected] =
      GENERATE(std::pair{"llvm.amdgcn.yet.to.come", "which LLVM 22 does not have"},
               std::pair{"llvm.amdgcn.s.sleep", "which has another type in LLVM 22"});
  const std::string call = std::string("void @") + intrinsic + "(float";
  const std::string library =
      rewritten(libraryOf("declare " + call + ")\ndefine float @__ocml_odd_f32(float %x) {\ncall " +
                          call + " %x)\nret float %x\n}"),
                "LLVM99");
  const DeviceLibraryLinker linker = linkerWithOcml(library);
  CHECK_THAT(callerOf("odd").refusal(linker, "gfx90a", BCR_ERROR_UNSUPPORTED_FUNCTION),
             mentions(intrinsic) && mentions(expected));
  callerOf("sound").link(linker, "gfx90a");
}

TEST_CASE("an unknown intrinsic is not taken for the one that its name starts with") {
  std::string library = libraryOf(R"(declare float @llvm.amdgcn.rsq_clip.f32(float)
    define float @__ocml_odd_f32(float %x) {
      %y = call float @llvm.amdgcn.rsq_clip.f32(float %x)
      ret float %y
    })");
  // This LLVM's parser would have renamed it.
  library.replace(library.find("rsq_clip"), 4, "rsq.");
  library = rewritten(library, GENERATE("LLVM99", "LLVM22"));
  const DeviceLibraryLinker linker = linkerWithOcml(library);
  CHECK_THAT(callerOf("odd").refusal(linker, "gfx90a", BCR_ERROR_UNSUPPORTED_FUNCTION),
             mentions("calls llvm.amdgcn.rsq.clip.f32, which LLVM 22 does not have"));
  callerOf("sound").link(linker, "gfx90a");
}

TEST_CASE("what a file holds decides, and not the number of its producer") {
  const std::string newInName = rewritten(realOcml("6.4.3"), "LLVM99");
  CHECK(!translation(23, newInName));
  callerOf("sin").link(linkerWithOcml(newInName), "gfx90a");
  const std::string oldInName = rewritten(realOcml("10.1"), "LLVM19");
  callerOf("sin").link(linkerWithOcml(oldInName), "gfx90a");

  CHECK(!translation(23, realOcml("10.1")));
  CHECK(!translation(22, realOcml("7.1")));
  for (const unsigned reader : {19U, 22U})
    CHECK(!translation(reader, translation(reader, realOcml("10.1")).value_or("")));
}

TEST_CASE("another LLVM takes a translated copy without a word") {
  const unsigned reader = GENERATE(19U, 22U);
  const Scratch scratch;
  const std::string ockl = readFile(deviceLibraries("10.1") + "/ockl.bc");
  const Outcome read = run({systemProgram(compose("opt-{0}", reader)), "-passes=verify", "-S",
                            scratch.write("ockl.bc", translation(reader, ockl).value_or(""))},
                           {});
  CHECK(read.status == 0);
  CHECK_THAT(read.err, isEmpty());
  CHECK(read.out.find("+dpp") != std::string::npos);
  CHECK(read.out.find("dpp-row-bcast") == std::string::npos);
}

TEST_CASE("a changed bit in newer bitcode gives a translation or an error") {
  const std::string whole = rewritten(libraryOf(oddFunctions), "LLVM99");
  // NOLINTNEXTLINE(bugprone-random-generator-seed): a failure must be repeatable.
  std::mt19937 random(1);
  size_t errors = 0;
  constexpr size_t tries = 500;
  for (size_t count = 0; count < tries; ++count) {
    std::string bytes = whole;
    char &byte = bytes[random() % bytes.size()];
    byte = static_cast<char>(byte ^ (1 << random() % 8));
    errors += llvm::errorToBool(translatedFor(19, bytes, "ocml.bc").takeError());
  }
  CHECK(errors > 0);
  CHECK(errors < tries);
}

TEST_CASE("a host that would ignore the denormal mode is refused") {
  CHECK_THAT(llvm::toString(checkHostReadsBack(setDenormalModes)), isEmpty());
  const auto inAnOutdatedSpelling = [](llvm::Function &function, DenormalModes modes) {
    function.addFnAttr("outdated-denormal-mode", modes.f32);
  };
  checkAdvice(llvm::toString(checkHostReadsBack(inAnOutdatedSpelling)),
              "does not read the denormal mode", "newer bcresolve");
}
