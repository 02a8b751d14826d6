#include "worker/reply.h"

#include <llvm/IR/Module.h>

namespace bcresolve::worker {

Options &hostOptions() {
  static Options options{};
  return options;
}

Report &report() {
  static Report current;
  return current;
}

void sendReply(child_fate fate, StringRef result) {
  sendMessage(encode(static_cast<char>(fate), std::exchange(report(), {})) + result.str());
}

void endWith(Diagnostic error, child_fate fate) {
  report().error = std::move(error);
  sendReply(fate);
  // Exit handlers would only waste time.
  _exit(0);
}

void abandon(const llvm::Twine &message) {
  endWith({BCR_ERROR_CODE_GENERATION, message.str(),
           "report this to the libbcresolve project, with the module and the command"});
}

void Stopwatch::lap(const char *step) {
  const auto start = std::exchange(last_, std::chrono::steady_clock::now());
  report().times.emplace_back(step, std::chrono::duration<double>(last_ - start).count());
}

void saveTemporary(const char *name, const llvm::Module &module) {
  if (hostOptions().saveTemps.empty())
    return;
  llvm::raw_string_ostream text(report().temporaries.emplace_back(name, "").second);
  module.print(text, nullptr);
}

} // namespace bcresolve::worker
