// transport.h for the children that are written in C++.
#pragma once

#include "protocol/transport.h"
#include "protocol/wire.h"
#include "support/diagnostic.h"

namespace bcresolve {

inline std::string receiveMessage() {
  uint64_t size = 0;
  child_receive(&size, sizeof size);
  std::string bytes(size, '\0');
  child_receive(bytes.data(), size);
  return bytes;
}

/// In one write: each wakes the host, which on a virtual machine is a fiftieth of a quick compile.
inline void sendMessage(const std::string &bytes) {
  const std::string whole = encode(bytes);
  child_send(whole.data(), whole.size());
}

inline Diagnostic otherBuildError(StringRef program) {
  return {BCR_ERROR_CHILD_PROCESS, compose("{0} belongs to another build of libbcresolve", program),
          "reinstall libbcresolve, and start its host again"};
}

} // namespace bcresolve
