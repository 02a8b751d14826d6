#include "object/inspect.h"

#include "plan/settings.h"

#include <set>

namespace bcresolve {
namespace {

std::vector<std::string> disagreements(const CodeObjectFacts &object, const Expectation &linked) {
  std::vector<std::string> found;
  const Processor &processor = linked.target.processor;
  TargetId built = linked.target;
  built.processor.name = object.processor;
  built.sramEcc = object.sramEcc;
  built.xnack = object.xnack;
  if (linked.hasIr ? built.str() != linked.target.str() : !built.runsOn(linked.target))
    found.push_back(compose("it is for {0}, not {1}", built.str(), linked.target.str()));
  if (!isIsaNumberOf(processor, linked.isaNumber))
    found.push_back(compose("the libraries were linked for ISA {0}, but {1} is {2}",
                            linked.isaNumber, processor.name, processor.isaNumber));
  if (object.codeObjectVersion != linked.codeObjectVersion)
    found.push_back(compose("it has version {0}, but the libraries were linked for version {1}",
                            object.codeObjectVersion, linked.codeObjectVersion));
  for (const std::string &symbol : object.undefinedSymbols)
    found.push_back(compose("it leaves {0} undefined", symbol));
  std::set<StringRef> present;
  for (const KernelFacts &kernel : object.kernels) {
    if (kernel.isExported)
      present.insert(kernel.symbol);
    for (const KernelArgument &argument : kernel.arguments)
      if (argument.offset + argument.size > kernel.argumentBytes)
        found.push_back(compose("kernel {0} has an argument ({1}) at {2}, outside its {3} bytes",
                                kernel.name, argument.kind, argument.offset, kernel.argumentBytes));
    // One that is not in the module is an object's, or an alias, or the back end's own.
    const auto own = linked.kernels.find(kernel.symbol);
    if (own != linked.kernels.end() && kernel.waveSize != own->second)
      found.push_back(compose("kernel {0} has wave size {1}, but the libraries were linked for {2}",
                              kernel.name, kernel.waveSize, own->second));
  }
  for (const auto &[descriptor, waveSize] : linked.kernels)
    if (!present.count(descriptor))
      found.push_back(compose("it lacks the kernel {0}", StringRef(descriptor).rsplit('.').first));
  return found;
}

} // namespace

Expected<CodeObjectFacts> inspectCodeObject(StringRef bytes, const Expectation &expected) {
  Expected<CodeObjectFacts> object = readCodeObject(bytes, "it");
  if (!object) {
    Diagnostic cause = takeDiagnostic(object.takeError());
    return fail(BCR_ERROR_CODE_GENERATION, "the code object cannot be read: " + cause.message,
                "reinstall libbcresolve: its worker program may be damaged",
                std::move(cause.notes));
  }
  const std::vector<std::string> found = disagreements(*object, expected);
  if (found.empty())
    return object;
  Diagnostic error{BCR_ERROR_CODE_GENERATION, "the code object is unsound: " + found.front(),
                   "report this to the libbcresolve project, with the module and the command"};
  return fail(error.mentionOthers(found));
}

} // namespace bcresolve
