// Jobs in, and linked or compiled outputs out.
#include "capi/handles.h"
#include "checks/contents.h"
#include "driver/files_read.h"
#include "os/output_file.h"
#include "support/fork_lock.h"

#include <deque>

using namespace bcresolve;

struct bcr_job {
  Job job;
  Supervision supervision = {};
};

struct bcr_output {
  std::shared_ptr<const std::string> data;
  /// A plan cannot move.
  std::deque<bcr_plan> plans;
  FilesRead filesRead;
};

namespace {

Expected<bcr_output *> build(const bcr_resolver &resolver, const bcr_job &job, Journal &journal) {
  Expected<Artefacts> artefacts = resolver.driver.run(job.job, journal, job.supervision);
  if (!artefacts)
    return artefacts.takeError();
  auto output = std::make_unique<bcr_output>();
  output->data = artefacts->bytes;
  output->filesRead = FilesRead(job.job, *artefacts);
  for (TargetArtefact &each : artefacts->targets) {
    if (Error error = checkStrict(resolver.driver.options(), each.journal.warnings)) {
      journal = std::move(each.journal);
      return error;
    }
    output->plans.emplace_back(resolver.driver, std::move(each),
                               job.job.product == Product::CodeObject);
  }
  return output.release();
}

Error addTarget(Job &job, const char *target) {
  Expected<StringRef> text = targetArgument(target);
  if (!text)
    return text.takeError();
  if (target)
    job.targets.push_back(text->str());
  return Error::success();
}

Error setLevel(Job &job, unsigned level) {
  if (level > 3)
    return invalidArgument(compose("the optimisation level is {0}, not 0 to 3", level));
  job.optimisationLevel = level;
  return Error::success();
}

Error addFile(std::vector<Input> &files, const bcr_module *module) {
  if (Error error = requireArguments({{"module", module}}))
    return error;
  files.push_back(*module);
  return Error::success();
}

Expected<bcr_output *> buildOne(const bcr_resolver &resolver, bcr_job job, const char *target,
                                const bcr_module *module, Journal &journal) {
  if (Error error = addFile(job.job.inputs, module))
    return error;
  if (Error error = addTarget(job.job, target))
    return error;
  return build(resolver, job, journal);
}

using ProgressFunction = void (*)(void *, size_t, size_t);

bcr_error *setProgress(bcr_job *job, std::function<void(size_t, size_t)> Supervision::*which,
                       ProgressFunction progressed, void *data) {
  return update("job", job, [&] {
    job->supervision.*which = nullptr;
    if (progressed)
      job->supervision.*which = [=](size_t done, size_t total) { progressed(data, done, total); };
    return Error::success();
  });
}

} // namespace

bcr_error *bcr_link(const bcr_resolver *resolver, const char *target, const bcr_module *module,
                    bcr_product product, bcr_output **out) {
  return produce(resolver, out, [&](Journal &journal) -> Expected<bcr_output *> {
    if (rawValue(product) > BCR_PRODUCT_IR_TEXT)
      return invalidArgument(compose("{0} is not a bcr_product of IR", rawValue(product)));
    return buildOne(*resolver, {{static_cast<Product>(product)}}, target, module, journal);
  });
}

bcr_error *bcr_compile(const bcr_resolver *resolver, const char *target, const bcr_module *module,
                       unsigned level, bcr_output **out) {
  return produce(resolver, out, [&](Journal &journal) -> Expected<bcr_output *> {
    Job job{Product::CodeObject};
    if (Error error = setLevel(job, level))
      return error;
    return buildOne(*resolver, {job}, target, module, journal);
  });
}

bcr_error *bcr_job_create(bcr_product product, bcr_job **out) {
  return produce(out, [&](Journal &) -> Expected<bcr_job *> {
    if (rawValue(product) > BCR_PRODUCT_ASSEMBLY)
      return invalidArgument(compose("{0} is not a bcr_product", rawValue(product)));
    return new bcr_job{{static_cast<Product>(product)}};
  });
}

void bcr_job_destroy(bcr_job *job) {
  delete job;
}

bcr_error *bcr_job_add_input(bcr_job *job, const bcr_module *module) {
  return update("job", job, [&] { return addFile(job->job.inputs, module); });
}

bcr_error *bcr_job_add_library(bcr_job *job, const bcr_module *module) {
  return update("job", job, [&] { return addFile(job->job.libraries, module); });
}

bcr_error *bcr_job_add_target(bcr_job *job, const char *target) {
  return update("job", job, [&]() -> Error {
    if (Error error = requireArguments({{"target", target}}))
      return error;
    return addTarget(job->job, target);
  });
}

bcr_error *bcr_job_set_level(bcr_job *job, unsigned level) {
  return update("job", job, [&] { return setLevel(job->job, level); });
}

bcr_error *bcr_job_set_quick(bcr_job *job, bool on) {
  return update("job", job, [&] {
    job->job.quick = on;
    return Error::success();
  });
}

bcr_error *bcr_job_set_progress(bcr_job *job, ProgressFunction progressed, void *data) {
  return setProgress(job, &Supervision::finishedTarget, progressed, data);
}

bcr_error *bcr_job_set_part_progress(bcr_job *job, ProgressFunction progressed, void *data) {
  return setProgress(job, &Supervision::finishedPart, progressed, data);
}

bcr_error *bcr_job_set_cancel_check(bcr_job *job, bool (*is_cancelled)(void *), void *data) {
  return update("job", job, [&] {
    job->supervision.isCancelled = nullptr;
    if (is_cancelled)
      job->supervision.isCancelled = [=] { return is_cancelled(data); };
    return Error::success();
  });
}

bcr_error *bcr_build(const bcr_resolver *resolver, const bcr_job *job, bcr_output **out) {
  return produce(resolver, out, [&](Journal &journal) -> Expected<bcr_output *> {
    if (Error error = requireArguments({{"job", job}}))
      return error;
    return build(*resolver, *job, journal);
  });
}

bcr_error *bcr_disassemble(const bcr_resolver *resolver, const char *target, const bcr_module *file,
                           bcr_output **out) {
  return produce(resolver, out, [&](Journal &) -> Expected<bcr_output *> {
    if (Error error = requireArguments({{"file", file}}))
      return error;
    Expected<StringRef> targetText = targetArgument(target);
    if (!targetText)
      return targetText.takeError();
    Expected<std::string> text = disassemble(resolver->driver, *file, *targetText);
    if (!text)
      return text.takeError();
    return new bcr_output{std::make_shared<const std::string>(std::move(*text)),
                          {},
                          FilesRead({Product::Assembly, {*file}}, {})};
  });
}

void bcr_output_destroy(bcr_output *output) {
  delete output;
}

const void *bcr_output_data(const bcr_output *output) {
  return output ? output->data->c_str() : nullptr;
}

size_t bcr_output_size(const bcr_output *output) {
  return output ? output->data->size() : 0;
}

bcr_error *bcr_output_write(const bcr_output *output, const char *path) {
  return guard([&](Journal &) -> Error {
    if (Error error = requireArguments({{"output", output}, {"path", path}}))
      return error;
    const std::string file = System(processEnvironment()).expandHome(path);
    if (Error error = output->filesRead.checkIsNoneOf(file))
      return error;
    // It may be a pipe.
    const ForkUnlock window;
    return writeFileAtomically(file, *output->data);
  });
}

const char *bcr_output_symbol(const bcr_output *output, const char *expression) {
  if (!expression || bcr_output_plan_count(output) == 0)
    return nullptr;
  for (const auto &[name, symbol] : output->plans.front().symbols)
    if (name == expression)
      return symbol.c_str();
  return nullptr;
}

const bcr_plan *bcr_output_plan(const bcr_output *output) {
  return bcr_output_plan_at(output, 0);
}

size_t bcr_output_plan_count(const bcr_output *output) {
  return output ? output->plans.size() : 0;
}

const bcr_plan *bcr_output_plan_at(const bcr_output *output, size_t index) {
  return index < bcr_output_plan_count(output) ? &output->plans[index] : nullptr;
}
