// Links from several threads at once, from a cold cache and for more targets than it holds, while
// the libraries' folder keeps changing. Every result must equal that of a link made alone.
#include <bcresolve/llvm.h>
#include <llvm/IR/Module.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/SourceMgr.h>

#include <atomic>
#include <fcntl.h>
#include <sys/stat.h>
#include <thread>

namespace {

const llvm::ExitOnError orExit("error: ");

constexpr const char *targets[] = {"gfx803",        "gfx900", "gfx906",  "gfx908",  "gfx90a",
                                   "gfx90a:xnack+", "gfx90c", "gfx1010", "gfx1030", "gfx1031"};
constexpr size_t threadCount = 4;
constexpr size_t linksInEachThread = 120;

template <typename Link> std::string linkedText(const std::string &path, Link link) {
  llvm::LLVMContext context;
  llvm::SMDiagnostic problem;
  const std::unique_ptr<llvm::Module> module = llvm::parseIRFile(path, problem, context);
  orExit(module ? link(*module)
                : llvm::createStringError(llvm::inconvertibleErrorCode(), problem.getMessage()));
  std::string text;
  llvm::raw_string_ostream stream(text);
  module->print(stream, nullptr);
  return text;
}

} // namespace

int main(int argc, char **argv) {
  const char *folder = std::getenv("HIP_DEVICE_LIB_PATH");
  if (argc < 2 || !folder) {
    llvm::errs() << "usage: HIP_DEVICE_LIB_PATH=SCRATCH-COPY link-in-threads MODULE...\n";
    return 2;
  }
  struct Job {
    std::string module;
    const char *target;
    std::string expected;
  };
  std::vector<Job> jobs;
  const bcresolve::DeviceLibraryLinker alone;
  for (const char *target : targets)
    for (const char *path : llvm::ArrayRef<char *>(argv + 1, argv + argc))
      jobs.push_back({path, target, linkedText(path, [&](llvm::Module &module) {
                        return alone.link(module, target).takeError();
                      })});

  std::atomic<size_t> matches = 0;
  const auto work = [&](size_t thread) {
    for (size_t count = 0; count < linksInEachThread; ++count) {
      // Neighbouring jobs share a target, so that one thread reads a library while another extends
      // it.
      const Job &job = jobs[(count + thread) % jobs.size()];
      matches += job.expected == linkedText(job.module, [&](llvm::Module &module) {
                   return bcresolve::linkDeviceLibraries(module, job.target);
                 });
      if (thread == 0 && count % 50 == 49)
        utimensat(AT_FDCWD, folder, nullptr, 0);
    }
  };
  std::vector<std::thread> threads;
  threads.reserve(threadCount);
  for (size_t thread = 0; thread < threadCount; ++thread)
    threads.emplace_back(work, thread);
  for (std::thread &thread : threads)
    thread.join();
  llvm::outs() << matches << " of " << threadCount * linksInEachThread << " links match\n";
  return matches == threadCount * linksInEachThread ? 0 : 1;
}
