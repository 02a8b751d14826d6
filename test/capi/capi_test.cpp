#include "client.h"

#include <cmath>
#include <future>

using namespace bcresolve::test;

TEST_CASE("a plan gives its files, settings and warnings, and outlives its resolver") {
  Client client(Variables{{"ROCM_PATH", "/absent"}});
  Plan plan;
  must(bcr_resolve(client.resolver, "GFX1010:xnack-", nullptr, plan.out()));
  client.resolver.out();
  CHECK(text(bcr_plan_target(plan)) == "gfx1010:xnack-");
  CHECK(bcr_plan_wave_size(plan) == 32);
  CHECK(bcr_plan_code_object_version(plan) == 5);
  CHECK(bcr_plan_file_count(plan) == 10);
  CHECK(text(bcr_plan_file_path(plan, 1)) == client.folder + "/ocml.bc");
  CHECK(text(bcr_plan_file_path(plan, 10)) == "NULL");
  const bcr_report *report = bcr_plan_report(plan);
  checkAdvice(text(bcr_report_warning(report, 0)), "ROCM_PATH", "export ROCM_PATH=");
  CHECK(text(bcr_report_warning(report, 1)) == "NULL");
  CHECK_THAT(text(bcr_report_explanation(report)), mentions(client.folder + ": chosen"));
  CHECK(jsonValues(bcr_report_json(report), "isa_version") == Words{"10100"});
}

TEST_CASE("a module in memory links, and the result compiles") {
  Client client;
  Output output;
  must(bcr_link(client.resolver, "gfx90a", client.module, BCR_PRODUCT_IR_TEXT, output.out()));
  CHECK_THAT(bytesOf(output), mentions("define internal") && !mentions("declare float @__ocml"));
  must(bcr_link(client.resolver, "gfx90a", client.module, BCR_PRODUCT_BITCODE, output.out()));
  must(bcr_module_from_memory(bcr_output_data(output), bcr_output_size(output), "linked",
                              client.module.out()));
  must(bcr_compile(client.resolver, nullptr, client.module, 2, output.out()));
  CHECK(bytesOf(output).substr(1, 3) == "ELF");
  CHECK(text(bcr_plan_target(bcr_output_plan(output))) == "gfx90a");
}

TEST_CASE("a resolver notices an install that is replaced or removed") {
  const Client client;
  Plan plan;
  must(bcr_resolve(client.resolver, "gfx1100", client.module, plan.out()));
  client.scratch.remove("opt");
  CHECK(codeOf(bcr_resolve(client.resolver, "gfx1100", nullptr, plan.out())) ==
        BCR_ERROR_NOT_FOUND);
  const std::string folder = client.scratch.addLibraries("usr/lib64/amdgcn/bitcode");
  must(bcr_resolve(client.resolver, "gfx1100", client.module, plan.out()));
  CHECK(text(bcr_plan_directory(plan)) == folder);
}

TEST_CASE("null and out-of-range arguments are errors, and getters give nothing") {
  const Client client;
  Plan plan;
  Output output;
  bcr_module *module = nullptr;
  for (bcr_error *error :
       {bcr_options_create(nullptr),
        bcr_resolver_create(nullptr, nullptr),
        bcr_options_set_wave_size(nullptr, 32),
        bcr_options_set_wave_size(client.options, 48),
        bcr_options_set_code_object_version(client.options, 7),
        bcr_options_set_timeout(client.options, -1),
        bcr_options_set_timeout(client.options, NAN),
        bcr_options_set_language(client.options, static_cast<bcr_language>(3)),
        bcr_options_set_switch(client.options, static_cast<bcr_switch>(15), true),
        bcr_module_from_file(nullptr, &module),
        bcr_module_from_memory(nullptr, 8, "m", &module),
        bcr_resolve(nullptr, "gfx90a", nullptr, plan.out()),
        bcr_resolve(client.resolver, "gfx90a", nullptr, nullptr),
        bcr_link(client.resolver, "gfx90a", nullptr, BCR_PRODUCT_IR_TEXT, output.out()),
        bcr_compile(client.resolver, "gfx90a", client.module, 4, output.out()),
        bcr_output_write(nullptr, "out"),
        bcr_verify(client.resolver, "gfx90a", nullptr),
        bcr_doctor(nullptr, nullptr),
        bcr_find_installs(nullptr, nullptr, nullptr),
        bcr_find_gpus(nullptr, nullptr),
        bcr_installs_shell_environment(nullptr, nullptr)}) {
    INFO(text(bcr_error_text(error)));
    CHECK(text(bcr_error_fix(error)).size() > 4);
    CHECK(codeOf(error) == BCR_ERROR_INVALID_ARGUMENT);
  }
  for (const char *value :
       {bcr_error_text(nullptr), bcr_report_json(nullptr), bcr_plan_target(nullptr),
        bcr_plan_file_name(nullptr, 0), bcr_verdict_check_text(nullptr, 0),
        bcr_installs_root(nullptr, 0), bcr_gpus_target(nullptr, 0)})
    CHECK(text(value) == "NULL");
  CHECK(bcr_output_size(nullptr) == 0);
  CHECK(codeOf(bcr_resolve(client.resolver, "gfx90a,gfx1100", nullptr, plan.out())) ==
        BCR_ERROR_INVALID_TARGET);
  CHECK(!bcr_verdict_ok(nullptr));
}

TEST_CASE("installs, GPUs and verdicts are there for programs too") {
  const Client client(
      onMock("", {{"HSA_OVERRIDE_GFX_VERSION", "10.3.0"}, {"HIP_VISIBLE_DEVICES", "1"}}));
  addTopology(client.scratch, {90012, 100302});
  Owned<bcr_installs, bcr_installs_destroy> installs;
  must(bcr_find_installs(client.resolver, nullptr, installs.out()));
  CHECK(bcr_installs_count(installs) == 1);
  CHECK(bcr_installs_fitness(installs, 0) == BCR_FITNESS_CHOSEN);
  CHECK(text(bcr_installs_rocm_version(installs, 0)) == "6.4.3");
  const char *lines = nullptr;
  must(bcr_installs_shell_environment(installs, &lines));
  CHECK_THAT(text(lines), mentions("export HIP_DEVICE_LIB_PATH=" + client.folder));

  Owned<bcr_gpus, bcr_gpus_destroy> gpus;
  must(bcr_find_gpus(client.resolver, gpus.out()));
  CHECK(text(bcr_gpus_real_target(gpus, 0)) == "gfx1032");
  CHECK(text(bcr_gpus_target(gpus, 0)) == "gfx1030");
  CHECK(text(bcr_gpus_hidden_by(gpus, 1)) == "HIP_VISIBLE_DEVICES");

  Owned<bcr_verdict, bcr_verdict_destroy> verdict;
  must(bcr_verify(client.resolver, nullptr, verdict.out()));
  CHECK(bcr_verdict_ok(verdict));
  CHECK(!bcr_verdict_ran_on_gpu(verdict));
  CHECK(text(bcr_verdict_check_name(verdict, 4)) == "gpu");
  CHECK(bcr_verdict_check_status(verdict, 4) == BCR_STATUS_SKIPPED);
}

TEST_CASE("threads that share a resolver get what one thread gets") {
  const auto build = [](const Client &client, const char *target) {
    Output output;
    const bool built =
        codeOf(bcr_compile(client.resolver, target, client.module, 1, output.out())) == BCR_OK;
    return built ? bytesOf(output) : "";
  };
  const Client shared;
  const Client alone;
  std::vector<std::pair<const char *, std::future<std::string>>> jobs;
  for (const char *target : {"gfx90a", "gfx1100", "gfx90a", "gfx803", "gfx1100", "gfx942"})
    jobs.emplace_back(target, std::async(std::launch::async, build, std::cref(shared), target));
  for (auto &[target, job] : jobs) {
    const std::string object = job.get();
    CHECK((!object.empty() && object == build(alone, target)));
  }
}

TEST_CASE("a C99 program gets results, warnings and errors with nothing printed") {
  const Scratch scratch;
  scratch.addLibraries("opt/rocm/amdgcn/bitcode", "5.2.3");
  const std::string assembly = scratch.write(
      "bad-assembly.ll", "define amdgpu_kernel void @k() {\n"
                         "call void asm sideeffect \"nonsense\", \"\"()\nret void\n}");
  const std::vector<std::tuple<std::string, std::string, int>> rows = {
      {input("misspelt.ll"), "gfx90a", BCR_ERROR_UNDEFINED_SYMBOL},
      {scratch.write("prose.ll", "no IR"), "gfx90a", BCR_ERROR_INVALID_MODULE},
      {input("exp.ll"), "gxf90a", BCR_ERROR_INVALID_TARGET},
      {input("realtime.ll"), "gfx1100", BCR_ERROR_UNSUPPORTED_TARGET},
      {assembly, "gfx90a", BCR_ERROR_CODE_GENERATION},
      {input("exp.ll"), "gfx1100", BCR_OK}};
  for (const auto &[module, target, code] : rows) {
    const Outcome outcome =
        run({builtFile("test/capi/c99-client"), module, target, scratch.path("out")},
            scratch.variables({{"ROCM_PATH", "/absent"}}));
    CHECK(outcome.status == code);
    CHECK_THAT(outcome.out + outcome.err, isEmpty());
    CHECK(scratch.has("out") == (code == BCR_OK));
  }
}

TEST_CASE("the library exports its C API and nothing else, and needs no shared LLVM") {
  const std::string header = readFile(sourceDirectory() + "/include/bcresolve/bcresolve.h");
  const Words names =
      run({systemProgram("llvm-nm-22"), "-D", "--defined-only", "-j", LIBRARY_FILE}, {}).lines();
  size_t functions = 0;
  for (const std::string &name : names) {
    // The name of a symbol version is listed too.
    if (name.rfind("BCRESOLVE_", 0) == 0)
      continue;
    CAPTURE(name);
    CHECK(name.rfind("bcr_", 0) == 0);
    ++functions;
  }
  size_t declared = 0;
  for (size_t at = 0; (at = header.find("\nBCR_API ", at)) != std::string::npos; ++at)
    ++declared;
  CHECK(functions == declared);
  CHECK_THAT(run({systemProgram("llvm-readelf-22"), "-d", LIBRARY_FILE}, {}).out,
             mentions("libc.so") && !mentions("libLLVM"));
}
