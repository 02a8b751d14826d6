#include "object/inspect.h"

#include "link/function_words.h"
#include "link/module_facts.h"

#include <llvm/IR/Module.h>

#include <set>

namespace bcresolve {
namespace {

struct LinkedFacts {
  TargetId target;
  unsigned isaNumber = 0;
  unsigned waveSize = 0;
  unsigned codeObjectVersion = 0;
  /// The wave size of each, by its descriptor's name.
  std::map<std::string, unsigned> kernels = {};
};

Expected<LinkedFacts> readLinkedFacts(const llvm::Module &linked, const Settings &settings) {
  // This also fails if a constant contradicts the module's flag or its functions' attributes.
  Expected<ModuleFacts> stated = readModuleFacts(linked);
  if (!stated)
    return stated.takeError();
  const auto valueOr = [](const Stated<unsigned> &fact, unsigned otherwise) {
    return fact ? fact->value : otherwise;
  };
  LinkedFacts facts{settings.target, valueOr(stated->isaNumber, settings.isaNumber),
                    valueOr(stated->waveSize, settings.waveSize),
                    valueOr(stated->codeObjectVersion, settings.codeObjectVersion)};
  WordReader words(linked);
  for (const llvm::Function &function : linked)
    if (function.getCallingConv() == llvm::CallingConv::AMDGPU_KERNEL &&
        !function.isDeclarationForLinker() && function.hasName())
      facts.kernels[llvm::GlobalValue::dropLLVMManglingEscape(function.getName()).str() + ".kd"] =
          words.read(function).waveSize.value_or(facts.waveSize);
  return facts;
}

std::vector<std::string> disagreements(const CodeObjectFacts &object, const LinkedFacts &linked,
                                       bool generatedHere) {
  std::vector<std::string> found;
  const Processor &processor = linked.target.processor;
  TargetId built = linked.target;
  built.processor.name = object.processor;
  built.sramEcc = object.sramEcc;
  built.xnack = object.xnack;
  if (generatedHere ? built.str() != linked.target.str() : !built.runsOn(linked.target))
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

Expected<CodeObjectFacts> inspectCodeObject(StringRef bytes, const llvm::Module &linked,
                                            const Settings &settings, bool generatedHere) {
  Expected<CodeObjectFacts> object = readCodeObject(bytes, "it");
  if (!object) {
    Diagnostic cause = takeDiagnostic(object.takeError());
    return fail(BCR_ERROR_CODE_GENERATION, "the code object cannot be read: " + cause.message,
                "reinstall libbcresolve: its worker program may be damaged",
                std::move(cause.notes));
  }
  Expected<LinkedFacts> expected = readLinkedFacts(linked, settings);
  if (!expected)
    return expected.takeError();
  const std::vector<std::string> found = disagreements(*object, *expected, generatedHere);
  if (found.empty())
    return object;
  Diagnostic error{BCR_ERROR_CODE_GENERATION, "the code object is unsound: " + found.front(),
                   "report this to the libbcresolve project, with the module and the command"};
  return fail(error.mentionOthers(found));
}

} // namespace bcresolve
