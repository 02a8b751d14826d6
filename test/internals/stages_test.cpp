// The stages of `verify` can fail: here code is linked with one setting and judged by another.
#include "checks/test_data.h"
#include "checks/verify.h"
#include "emulated_run.h"
#include "object/inspect.h"
#include "testing.h"
#include "worker/link/module_io.h"

#include <regex>

namespace bcresolve::test {
namespace {

template <typename T> T must(Expected<T> result) {
  if (!result)
    FAIL(takeDiagnostic(result.takeError()).render());
  return std::move(*result);
}

template <typename T> std::string complaint(Expected<T> result) {
  return result ? "" : takeDiagnostic(result.takeError()).render();
}

std::string childFolder() {
  return parentPath(childProgram("bcresolve-worker"));
}

struct LinkedKernel {
  worker::ParsedModule module;
  Plan plan;

  Expectation expectation() const {
    const Settings &settings = plan.settings;
    return {settings.target,
            settings.isaNumber,
            settings.codeObjectVersion,
            {{"bcresolve_test.kd", settings.waveSize}}};
  }

  std::string inspect(StringRef object) const {
    return complaint(inspectCodeObject(object, expectation()));
  }
};

LinkedKernel link(const std::string &target, const Request &request = {},
                  const std::string &release = "6.4.3") {
  worker::ParsedModule module = must(worker::ParsedModule::parse(testKernelSource(), "kernel"));
  const Engine engine(System({}), {deviceLibraries(release), ""}, request);
  Journal journal;
  const PendingLink pending =
      must(engine.prepareLink(module.get(), target, LinkPurpose::Link, journal));
  pending.carryOut();
  return {std::move(module), pending.plan};
}

template <typename T> Request with(std::optional<T> Request::*setting, T value) {
  Request request;
  request.*setting = value;
  return request;
}

/// The linked module, with `from` in its text replaced, and `addition` at its end.
worker::ParsedModule altered(const LinkedKernel &linked, const std::string &from,
                             const std::string &to, const std::string &addition = "") {
  std::string text = linked.module.text();
  REQUIRE(StringRef(text).contains(from));
  return must(worker::ParsedModule::parse(text.replace(text.find(from), from.size(), to) + addition,
                                          "altered"));
}

/// The host stage, for code that is judged by `settings`. llc makes it, since our own compile would
/// notice some of the mistakes before the kernel runs.
Check runCompiled(const worker::ParsedModule &module, const Settings &settings) {
  const Scratch scratch;
  const std::regex chip(R"x("target-(cpu|features)"="[^"]*")x");
  run({systemProgram("llc-22"), "-mcpu=" + settings.target.processor.name,
       compose("-mattr=+wavefrontsize{0}", settings.waveSize), "-filetype=obj",
       scratch.write("k.ll", std::regex_replace(module.text(), chip, "nounwind")), "-o",
       scratch.path("k.o")},
      {});
  run({systemProgram("ld.lld-22"), "-shared", scratch.path("k.o"), "-o", scratch.path("k.so")}, {});
  return runOnEmulator(Emulated(childFolder(), "").driver(), readFile(scratch.path("k.so")),
                       settings);
}

} // namespace

TEST_CASE("the host stage fails for a wrong maths choice") {
  const std::string release = GENERATE("2.7.0", "5.2.3", "6.4.3");
  const Settings careful = link("gfx906", {}, release).plan.settings;
  for (const auto &[setting, cause] : {std::pair(&Request::finiteOnly, "finite-only maths"),
                                       std::pair(&Request::unsafeMath, "unsafe maths")}) {
    CAPTURE(release, cause);
    const LinkedKernel linked = link("gfx906", with(setting, true), release);
    CHECK(runCompiled(linked.module, linked.plan.settings).status == Status::Passed);
    const Check check = runCompiled(linked.module, careful);
    CHECK(check.status == Status::Failed);
    checkAdvice(check.finding.render(), "wrong value", cause);
  }
}

TEST_CASE("the host stage fails for libraries that flush denormals unasked") {
  const std::string release = GENERATE("2.7.0", "5.2.3");
  const LinkedKernel linked = link("gfx906", with(&Request::daz, true), release);
  CHECK(runCompiled(linked.module, linked.plan.settings).status == Status::Passed);
  checkAdvice(
      runCompiled(linked.module, link("gfx906", {}, release).plan.settings).finding.render(),
      "exp_f32(-89) is 0", "denormal flushing");
}

TEST_CASE("the host stage fails for a library that loses a zero's sign, or a dimension") {
  const LinkedKernel linked = link("gfx906");
  const auto withWrong = [&](const std::string &call, const std::string &body) {
    const std::string wrongCall = call.substr(0, call.find('@')) + "@wrong(";
    return runCompiled(altered(linked, "call " + call, "call " + wrongCall, body),
                       linked.plan.settings)
        .finding.render();
  };
  checkAdvice(withWrong("float @__ocml_sin_f32(", R"(define float @wrong(float %x) {
      %sine = call float @__ocml_sin_f32(float %x)
      %sum = fadd float %sine, 0.0
      ret float %sum })"),
              "sin_f32(-0) is 0, not -0", "the sign of zero");
  for (const char *lost : {"1", "2"})
    checkAdvice(
        withWrong("i64 @__ockl_get_group_id(",
                  std::string("define i64 @wrong(i32 %d) {\n%lost = icmp eq i32 %d, ") + lost + R"(
      %id = call i64 @__ockl_get_group_id(i32 %d)
      %result = select i1 %lost, i64 0, i64 %id
      ret i64 %result })"),
        *lost == '1' ? "the group id in y" : "the group id in z", "reinstall");
}

TEST_CASE("the host stage fails for a wrong ABI choice") {
  const std::string release = GENERATE("5.2.3", "6.4.3");
  for (const auto &[constant, flag] : {std::pair(4U, 5U), std::pair(5U, 4U)}) {
    CAPTURE(release, constant);
    const LinkedKernel linked =
        link("gfx906", with(&Request::codeObjectVersion, constant), release);
    const worker::ParsedModule wrong =
        altered(linked, compose("object_version\", i32 {0}00", constant),
                compose("object_version\", i32 {0}00", flag));
    const Check check = runCompiled(wrong, linked.plan.settings);
    CHECK(check.status == Status::Failed);
    checkAdvice(check.finding.render(), "wrong value", "the ABI constant");
  }
}

TEST_CASE("the host stage fails for libraries that were linked for another ISA or wave size") {
  const LinkedKernel wide = link("gfx1030", with(&Request::waveSize, 64U));
  CHECK(runCompiled(wide.module, wide.plan.settings).status == Status::Passed);
  checkAdvice(runCompiled(link("gfx1030").module, wide.plan.settings).finding.render(),
              "the wave sum", "the wave size or the ISA number");
  // LLVM refuses most code for another ISA. That for gfx7 is valid on later chips, and wrong there.
  const LinkedKernel right = link("gfx906");
  CHECK(runCompiled(link("gfx701").module, right.plan.settings).status == Status::Failed);
}

TEST_CASE("inspection fails for a wrong wave size, ISA, feature or version") {
  const LinkedKernel linked = link("gfx1010");
  const std::string object = *must(Emulated(childFolder(), deviceLibraries("6.4.3"))
                                       .compile(linked.module.bitcode(), "gfx1010"))
                                  .contents;
  CHECK_THAT(linked.inspect(object), isEmpty());
  CHECK_THAT(link("gfx1010", with(&Request::waveSize, 64U)).inspect(object),
             mentions("has wave size 32, but the libraries were linked for 64"));
  CHECK_THAT(link("gfx1030").inspect(object), mentions("it is for gfx1010, not gfx1030"));
  CHECK_THAT(link("gfx1010:xnack+").inspect(object), mentions("not gfx1010:xnack+"));
  CHECK_THAT(link("gfx1010", with(&Request::codeObjectVersion, 4U)).inspect(object),
             mentions("it has version 5, but the libraries were linked for version 4"));
  Expectation swapped = linked.expectation();
  swapped.isaNumber = 10001;
  CHECK_THAT(complaint(inspectCodeObject(object, swapped)), mentions("linked for ISA 10001"));
  CHECK_THAT(linked.inspect(object.substr(0, 500)), mentions("cannot be read"));
}

TEST_CASE("inspection finds the undefined symbol that llc and ld.lld let through") {
  const Scratch scratch;
  run({systemProgram("llc-22"), "-mcpu=gfx90a", "-filetype=obj", input("misspelt.ll"), "-o",
       scratch.path("k.o")},
      {});
  run({systemProgram("ld.lld-22"), "-shared", scratch.path("k.o"), "-o", scratch.path("k.so")}, {});
  CHECK_THAT(link("gfx90a").inspect(readFile(scratch.path("k.so"))),
             mentions("leaves __ocml_sinn_f32 undefined") &&
                 mentions("lacks the kernel bcresolve_test"));
}

} // namespace bcresolve::test
