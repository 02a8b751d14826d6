#include "worker/codegen/join.h"

#include "worker/codegen/back_end_errors.h"
#include "worker/codegen/elf_link.h"
#include "worker/codegen/kernel_checks.h"
#include "worker/codegen/object_edits.h"
#include "worker/codegen/register_scan.h"
#include "worker/link/objects.h"
#include "worker/reply.h"

namespace bcresolve::worker {
namespace {

/// A call may go through a table, so a kernel that calls out must cover every other input.
Error checkObjects(const JoinRequest &request, ArrayRef<std::string> ownObjects) {
  std::vector<std::pair<StringRef, StringRef>> inputs;
  inputs.reserve(request.objects.size() + ownObjects.size());
  for (const InputObject &object : request.objects)
    inputs.emplace_back(object.file.name, *object.file.contents);
  for (const std::string &object : ownObjects)
    inputs.emplace_back(request.origin.moduleName, object);
  std::vector<std::optional<Registers>> needs(inputs.size());
  for (const auto &[caller, object] : llvm::enumerate(request.objects)) {
    Expected<CodeObjectFacts> facts = readCodeObject(*object.file.contents, object.file.name);
    if (!facts)
      return facts.takeError();
    for (size_t callee = 0; callee < inputs.size() && !facts->kernels.empty(); ++callee) {
      if (callee == caller)
        continue;
      if (!needs[callee])
        if (Error error =
                scanFunctions(inputs[callee].second, request.machine).moveInto(needs[callee]))
          return error;
      if (Error error = checkCalls(object, *facts, inputs[callee].first, *needs[callee]))
        return error;
    }
    if (Error error = checkKernels(
            *facts, scanKernels({*object.file.contents}, {}, nullptr, request.machine)))
      return error;
  }
  return Error::success();
}

} // namespace

Expected<Generated> join(const JoinRequest &request) {
  Stopwatch stopwatch;
  std::vector<std::string> objects = withNamesAndOneNote(request.parts);
  const std::vector<std::string> own =
      request.objects.empty() ? std::vector<std::string>() : objects;
  for (const InputObject &object : request.objects)
    objects.push_back(*object.file.contents);
  for (const std::string &function : request.functions)
    objects.push_back(withoutNote(function));

  Generated joined;
  joined.undefined = undefinedSymbols(objects);
  if (!joined.undefined.empty())
    return joined;
  if (Error error = linkObjects(objects).moveInto(joined.code))
    return fail(backEndError({llvm::toString(std::move(error))}, request.origin, request.machine));
  stopwatch.lap("join");
  if (Error error = inspectCodeObject(joined.code, request.expectation).takeError())
    return error;
  if (Error error = checkObjects(request, own))
    return error;
  stopwatch.lap("check");
  return joined;
}

} // namespace bcresolve::worker
