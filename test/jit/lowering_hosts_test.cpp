// Lowering inside a JIT, whose own back end must then be able to compile the module.
#include "hosts.h"

using namespace bcresolve::test;

namespace {

void checkLowers(int llvm, const char *release) {
  const Scratch scratch;
  const std::string linked = scratch.path("linked.bc");
  const Outcome outcome = run({hostProgram(llvm, "link-kernels"), deviceLibraries(release),
                               "gfx90a", "64", input("needs-lowering.ll"), linked},
                              {});
  REQUIRE(outcome.status == 0);
  REQUIRE_THAT(outcome.out, isEmpty());

  const std::string text = run({systemProgram("llvm-dis-22"), linked, "-o", "-"}, {}).out;
  CHECK_THAT(text, mentions("@__ocml_exp_f64(") && mentions("@__ocml_pow_f32(") &&
                       mentions("@__ocml_cos_f16(") && mentions("@__ocml_tan_f32(") &&
                       mentions("@__ocml_pown_f32("));
  // Only from LLVM 22 on does the back end compute a remainder exactly.
  CHECK((text.find("@__ocml_fmod_f32(") != std::string::npos) == (llvm < 22));

  const std::string object = scratch.path("kernel.o");
  REQUIRE(run({systemProgram("llc-" + std::to_string(llvm)), "-mcpu=gfx90a", "-filetype=obj",
               linked, "-o", object},
              {})
              .status == 0);
  CHECK_THAT(run({systemProgram("llvm-nm-22"), "--undefined-only", object}, {}).out, isEmpty());
}

} // namespace

TEST_CASE("a host on LLVM 15 lowers what its back end lacks", "[llvm-15]") {
  checkLowers(15, "5.2.3");
}

TEST_CASE("a host on LLVM 19 lowers what its back end lacks", "[llvm-19]") {
  checkLowers(19, "6.4.3");
}

TEST_CASE("a host on LLVM 22 lowers what its back end lacks", "[llvm-22]") {
  checkLowers(22, "10.1");
}
