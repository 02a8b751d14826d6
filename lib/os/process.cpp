#include "os/process.h"

#include "support/fork_hold.h"

#include <llvm/Support/FileSystem.h>

#include <cstdlib>

namespace bcresolve {
namespace {

class TemporaryFolder {
public:
  /// Makes it below `environment`'s TMPDIR, and sets that to it. If it cannot, the child could not
  /// have left a file there either.
  explicit TemporaryFolder(Environment &environment) {
    const std::string &base = environment["TMPDIR"];
    std::string path = joinPath(base.empty() ? "/tmp" : base, "bcresolve-XXXXXX");
    environment["TMPDIR"] = mkdtemp(path.data()) ? path_ = path : parentPath(path);
  }
  ~TemporaryFolder() {
    if (!path_.empty())
      std::ignore = llvm::sys::fs::remove_directories(path_);
  }

private:
  std::string path_;
};

} // namespace

Expected<Records> runChild(const Children &children, const ChildRequest &request) {
  const Activity activity{request.activity, request.fix, request.timeLimit};
  std::vector<StringRef> contents = {""};
  llvm::append_range(contents, request.inputs);
  std::vector<Descriptor> files;
  std::vector<int> numbers;
  for (StringRef each : contents) {
    files.push_back(memoryFile(each));
    if (!files.back().isOpen())
      return cannotPrepare(activity);
    numbers.push_back(files.back().get());
  }
  const Descriptor &replyFile = files.front();

  Children setting = children;
  std::optional<TemporaryFolder> temporary;
  if (request.makesTemporaryFiles)
    temporary.emplace(setting.environment);
  std::unique_ptr<Child> child;
  if (Error error = Child::start(setting, request.program, request.arguments, numbers, activity)
                        .moveInto(child))
    return error;

  const auto hasFlooded = [&] {
    return child->hasPrintedTooMuch() || sizeOf(replyFile) > System::maxFileSize;
  };
  const Clock::time_point start = Clock::now();
  bool hasEnded = false;
  while (!hasEnded && !hasFlooded() && Clock::now() - start < request.timeLimit) {
    const ForkWindow window;
    hasEnded = child->endsWithin(Seconds(0.05));
  }
  child->stop();
  if (hasFlooded())
    return child->failure(Child::Fault::Flood, activity);
  if (std::optional<Records> reply = Records::parse(readEnd(replyFile, System::maxFileSize)))
    return std::move(*reply);
  return child->failure(hasEnded ? Child::Fault::NoReply : Child::Fault::OutOfTime, activity);
}

} // namespace bcresolve
