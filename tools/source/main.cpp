// bcresolve-source: turns HIP and OpenCL source into bitcode. It is apart from the worker, so that
// only those who give source load clang.
//
// The build runs `bcresolve-source LIBRARY OUT` to take HIP's header out of libhiprtc-builtins.so.
#include "protocol/child_messages.h"
#include "source/hip_header.h"
#include "source/parser.h"

#include <chrono>
#include <list>

namespace bcresolve::source {
namespace {

class Parsers {
public:
  Outcome compile(const SourceRequest &request) {
    std::optional<Outcome> best;
    // An install's header may need a later clang, or predate what the source uses.
    for (const HipHeader &header : request.prelude.hipHeaders) {
      Outcome outcome = compileWith(request, header.path);
      if (!best || !outcome.error || badness(outcome) < badness(*best))
        best = std::move(outcome);
      if (!best->error)
        break;
    }
    return best ? std::move(*best) : compileWith(request, "");
  }

private:
  static std::pair<bool, unsigned> badness(const Outcome &outcome) {
    return {outcome.isOfPrelude, outcome.errorCount};
  }

  /// A macro that the headers mention is defined before them, which may bring others to light.
  Outcome compileWith(const SourceRequest &request, const std::string &hipHeader) {
    for (std::set<std::string> mentioned;;) {
      std::vector<std::string> early;
      for (const std::string &definition : request.file.source->defines)
        if (mentioned.count(macroName(definition).str()))
          early.push_back(definition);
      std::optional<Outcome> outcome =
          parserFor(request.prelude, hipHeader, early).compile(request.file);
      if (!outcome) {
        kept_.pop_front();
        return {Diagnostic{BCR_ERROR_SOURCE, compose("clang crashed on {0}", request.file.name),
                           "look in it for nesting without end; otherwise the fault is clang's"}};
      }
      if (outcome->mentionedMacros.empty() || outcome->isOfPrelude)
        return std::move(*outcome);
      mentioned.merge(outcome->mentionedMacros);
    }
  }

  const Parser &parserFor(const Prelude &prelude, const std::string &hipHeader,
                          const std::vector<std::string> &earlyDefines) {
    constexpr size_t mostKept = 6;
    std::string key = encode(prelude, hipHeader, earlyDefines);
    const auto found = llvm::find_if(kept_, [&](const auto &each) { return each.first == key; });
    if (found == kept_.end())
      kept_.emplace_front(std::move(key),
                          std::make_unique<Parser>(prelude, hipHeader, earlyDefines));
    else
      kept_.splice(kept_.begin(), kept_, found);
    if (kept_.size() > mostKept)
      kept_.pop_back();
    return *kept_.front().second;
  }

  /// The last used first.
  std::list<std::pair<std::string, std::unique_ptr<Parser>>> kept_;
};

[[noreturn]] void answerRequests() {
  const bool isOurHost = receiveMessage() == BCRESOLVE_VERSION;
  Parsers parsers;
  while (true) {
    const std::optional<SourceRequest> request = decode<SourceRequest>(receiveMessage());
    const auto start = std::chrono::steady_clock::now();
    Outcome outcome = isOurHost && request ? parsers.compile(*request)
                                           : Outcome{otherBuildError("bcresolve-source")};
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    Reply<CompiledSource> reply{{outcome.error, {}, {{"source", time.count()}}, {}}, std::nullopt};
    if (!outcome.error)
      reply.result = std::move(outcome.compiled);
    sendMessage(encode(static_cast<char>(CHILD_STAYS), reply));
  }
}

Error writeHipHeader(StringRef library, StringRef output) {
  return llvm::writeToOutput(output, [&](llvm::raw_ostream &stream) {
    Expected<std::string> text = readHipHeader(library);
    if (text)
      stream << *text;
    return text.takeError();
  });
}

} // namespace
} // namespace bcresolve::source

int main(int argc, char **argv) {
  if (argc == 3) {
    llvm::ExitOnError("bcresolve-source: ")(bcresolve::source::writeHipHeader(argv[1], argv[2]));
    return 0;
  }
  if (!child_end_with_host()) {
    llvm::errs() << "bcresolve-source is an internal program of libbcresolve. Use bcresolve.\n";
    return 2;
  }
  // clang's driver would take folders and options from it.
  clearenv();
  bcresolve::source::answerRequests();
}
