// Jobs through the C API. test/python/driver has the comparisons with other tools.
#include "client.h"
#include "leftovers.h"

#include <thread>

namespace bcresolve::test {
namespace {

using Job = Owned<bcr_job, bcr_job_destroy>;

void describe(Job &job, const Client &client, const Words &targets) {
  must(bcr_job_create(BCR_PRODUCT_CODE_OBJECT, job.out()));
  must(bcr_job_add_input(job, client.module));
  for (const std::string &target : targets)
    must(bcr_job_add_target(job, target.c_str()));
}

} // namespace

TEST_CASE("a job gives a bundle, its progress, and each target's kernels and fingerprint") {
  const Leftovers leftovers;
  {
    Client client;
    must(bcr_options_set_cache_dir(client.options, client.scratch.path("cache").c_str()));
    must(bcr_resolver_create(client.options, client.resolver.out()));
    Job job;
    describe(job, client, {"gfx90a", "gfx1100"});
    must(bcr_job_set_quick(job, true));
    std::string progress;
    const auto record = [](void *data, size_t done, size_t total) {
      *static_cast<std::string *>(data) += std::to_string(done) + "/" + std::to_string(total) + " ";
    };
    must(bcr_job_set_progress(job, record, &progress));
    Output output, again;
    must(bcr_build(client.resolver, job, output.out()));
    must(bcr_build(client.resolver, job, again.out()));
    CHECK(progress == "1/2 2/2 1/2 2/2 ");
    CHECK((bytesOf(output) == bytesOf(again)));

    Owned<bcr_module, bcr_module_destroy> bundle;
    Owned<bcr_verdict, bcr_verdict_destroy> verdict;
    must(bcr_module_from_memory(bcr_output_data(output), bcr_output_size(output), "k",
                                bundle.out()));
    must(bcr_inspect(client.resolver, "gfx906", bundle, verdict.out()));
    CHECK(!bcr_verdict_ok(verdict));
    CHECK(bcr_report_kernel_count(bcr_verdict_report(verdict)) == 2);

    // An output outlives its resolver.
    client.resolver.out();
    REQUIRE(bcr_output_plan_count(output) == 2);
    CHECK(bcr_output_plan_at(output, 2) == nullptr);
    const bcr_plan *plan = bcr_output_plan_at(output, 1);
    CHECK(text(bcr_plan_fingerprint(plan)) != bcr_plan_fingerprint(bcr_output_plan(output)));
    const bcr_kernel *kernel = bcr_report_kernel(bcr_plan_report(plan), 0);
    CHECK(text(bcr_kernel_name(kernel)) == "k");
    CHECK(text(bcr_kernel_target(kernel)) == "gfx1100");
    CHECK(bcr_kernel_get(kernel, BCR_KERNEL_WAVE_SIZE) == 32);
    CHECK(bcr_kernel_get(kernel, BCR_KERNEL_MAX_WORKGROUP_SIZE) == 1024);
    CHECK(bcr_kernel_get(kernel, static_cast<bcr_kernel_fact>(15)) == 0);
    CHECK(bcr_kernel_argument_count(kernel) == 1);
    CHECK(text(bcr_kernel_argument_name(kernel, 0)) == "p");
    CHECK(text(bcr_kernel_argument_kind(kernel, 0)) == "global_buffer");
    CHECK(bcr_kernel_argument_offset(kernel, 0) + bcr_kernel_argument_size(kernel, 0) == 8);
    CHECK(bcr_kernel_argument_kind(kernel, 1) == nullptr);
  }
  leftovers.checkNone();
}

TEST_CASE("a cancelled job leaves nothing, and the resolver goes on") {
  const Client client;
  const Leftovers leftovers;
  Job job;
  describe(job, client, {"gfx90a", "gfx1100", "gfx906"});
  // So slow that it is asked at every turn, and so before a worker can finish and stay as an idle
  // one.
  const auto onceWorkerRuns = [](void *) {
    std::this_thread::sleep_for(std::chrono::milliseconds(30));
    return waitpid(-1, nullptr, WNOHANG) == 0;
  };
  must(bcr_job_set_cancel_check(job, onceWorkerRuns, nullptr));
  Output output;
  CHECK(codeOf(bcr_build(client.resolver, job, output.out())) == BCR_ERROR_CANCELLED);
  leftovers.checkNone();
  must(bcr_job_set_cancel_check(job, nullptr, nullptr));
  must(bcr_build(client.resolver, job, output.out()));
}

TEST_CASE("a job that is null, empty or out of range is an error") {
  const Client client;
  Job job;
  Output output;
  must(bcr_job_create(BCR_PRODUCT_BITCODE, job.out()));
  for (bcr_error *error :
       {bcr_job_create(BCR_PRODUCT_BITCODE, nullptr), bcr_job_add_input(job, nullptr),
        bcr_job_add_library(nullptr, client.module), bcr_job_add_target(job, nullptr),
        bcr_job_set_level(job, 4), bcr_job_set_quick(nullptr, true),
        bcr_options_set_cache_dir(client.options, ""),
        bcr_build(client.resolver, job, output.out()),
        bcr_build(client.resolver, nullptr, output.out()), bcr_build(nullptr, job, output.out())})
    CHECK(codeOf(error) == BCR_ERROR_INVALID_ARGUMENT);
}

} // namespace bcresolve::test
