// LLVM's code generator for one target. Setting it up costs more than a small kernel, so it is
// kept.
#pragma once

#include "protocol/messages.h"

#include <list>
#include <memory>
#include <string>

namespace llvm {
class Module;
class TargetMachine;
class Triple;
} // namespace llvm

namespace bcresolve::worker {

/// Also what reading a module's assembly needs.
void initialiseBackEnd();

std::unique_ptr<llvm::TargetMachine> createMachine(const llvm::Triple &triple,
                                                   const MachineChoice &choice);

class BackEnd {
public:
  BackEnd(const llvm::Module &module, const MachineChoice &choice);
  ~BackEnd();

  llvm::TargetMachine &machine() const;
  /// A relocatable object, or assembly.
  std::string generate(llvm::Module &module);

private:
  struct Parts;
  const std::unique_ptr<Parts> parts_;
};

class BackEnds {
public:
  /// One that gives the bytes that a new one would. It lives until the next call.
  BackEnd &forModule(const llvm::Module &module, const MachineChoice &choice);

private:
  /// The most recently used first.
  std::list<std::pair<std::string, std::unique_ptr<BackEnd>>> kept_;
  std::unique_ptr<BackEnd> disposable_;
};

} // namespace bcresolve::worker
