// Lets a message name an option as its reader would set it: a flag, a function or a member.
#pragma once

#include <string>

namespace bcresolve {

enum class FrontEnd { Command, C, Python, Cpp };

enum class Option {
  DeviceLibPath,
  RocmPath,
  HipLibrary,
  Llvm,
  Timeout,
  Language,
  WaveSize,
  CodeObjectVersion,
  Daz,
  FiniteOnly,
  UnsafeMath,
  Asan,
  Strict,
  LowerMath,
  Features,
  Libraries
};

/// While it lives, this thread's messages are for `frontEnd`. Without one they are for the command.
class FrontEndScope {
public:
  explicit FrontEndScope(FrontEnd frontEnd);
  ~FrontEndScope();
  FrontEndScope(const FrontEndScope &) = delete;
  FrontEndScope &operator=(const FrontEndScope &) = delete;

private:
  const FrontEnd outer_;
};

FrontEnd currentFrontEnd();

/// Such as "--wave", "bcr_options_set_wave_size", "wave_size=" or "LinkOptions::waveSize".
std::string optionName(Option option);

} // namespace bcresolve
