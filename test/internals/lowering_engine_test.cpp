// What the engine promises its callers about lowering, and no command can show.
#include "resolver/engine.h"
#include "testing.h"
#include "worker/link/module_io.h"

namespace bcresolve::test {
namespace {

/// Needs lowering of each kind, and has a fault in dead code. `f` calls `callee`.
worker::ParsedModule moduleCalling(const char *callee) {
  return llvm::cantFail(worker::ParsedModule::parse(compose(R"(
    declare double @sin(double)
    declare double @{0}(double)
    declare void @__ocml_only_in_dead_code()
    define internal void @dead() {{ call void @__ocml_only_in_dead_code() ret void }
    define double @f(double %x) {{
      %exp = call double @llvm.exp.f64(double %x)
      %sin = call double @sin(double %exp)
      %last = call double @{0}(double %sin)
      ret double %last
    })",
                                                            callee),
                                                    "module"));
}

bcr_error_code linkToCompile(worker::ParsedModule &module,
                             ArrayRef<std::string> definedElsewhere = {}) {
  const Engine engine(System({}), {deviceLibraries("6.4.3"), ""}, {});
  Journal journal;
  Expected<PendingLink> link =
      engine.prepareLink(module.get(), "gfx90a", LinkPurpose::Compile, journal, definedElsewhere);
  if (!link)
    return takeDiagnostic(link.takeError()).code;
  link->carryOut();
  return BCR_OK;
}

} // namespace

TEST_CASE("a link that fails has neither lowered nor erased anything") {
  worker::ParsedModule module = moduleCalling("__ocml_misspelt_f64");
  const std::string before = module.bitcode();
  CHECK(linkToCompile(module) == BCR_ERROR_UNDEFINED_SYMBOL);
  CHECK(module.bitcode() == before);
}

TEST_CASE("lowering leaves alone a name that is defined elsewhere") {
  worker::ParsedModule module = moduleCalling("cos");
  REQUIRE(linkToCompile(module, {"sin"}) == BCR_OK);
  CHECK_THAT(module.text(), mentions("call double @sin(") && mentions("@__ocml_cos_f64(") &&
                                mentions("@__ocml_exp_f64(") && !mentions("@dead"));
}

} // namespace bcresolve::test
