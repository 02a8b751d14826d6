#include "driver/errands.h"

#include "support/fork_hold.h"

#include <list>

namespace bcresolve {
namespace {

/// How soon a cancellation or a time limit is noticed.
constexpr std::chrono::milliseconds slice{50};

/// For a wait, and for the host's callbacks, which may need a lock that a forking thread holds.
template <typename Action> auto allowingForks(const Action &action) {
  const ForkWindow window;
  return action();
}

class Runner {
public:
  Runner(ArrayRef<Errand *> errands, const WorkerPool &pool, const Children &children,
         const Watcher &watcher, size_t &current)
      : errands_(errands), pool_(pool), children_(children), watcher_(watcher), current_(current) {}

  Error run() {
    while (done_ < errands_.size()) {
      if (isCancelled())
        return fail(BCR_ERROR_CANCELLED, "the job was cancelled", "run it again if it is needed");
      if (Error error = step())
        return error;
    }
    return Error::success();
  }

private:
  struct Task {
    size_t errand;
    WorkerRequest request;
    std::unique_ptr<WorkerPool::Lease> lease = {};
  };

  /// Not at each step: in Python, asking means waiting for the interpreter's lock.
  bool isCancelled() {
    if (!watcher_.isCancelled || Clock::now() < nextQuestion_)
      return false;
    nextQuestion_ = Clock::now() + slice / 2;
    return allowingForks(watcher_.isCancelled);
  }

  Error step() {
    // One at a time waits for a worker, so that many targets are not all in memory at once.
    if (waiting_.empty() && started_ < errands_.size())
      return advance(started_++, nullptr);
    // Waiting for a place while holding another could deadlock with a second thread.
    const Seconds patience = running_.empty() ? Seconds(slice) : Seconds(0);
    if (!waiting_.empty())
      if (auto lease = allowingForks([&] { return pool_.lease(patience); })) {
        running_.splice(running_.end(), waiting_, waiting_.begin());
        running_.back().lease = std::move(lease);
        if (Error error = send(running_.back()))
          return error;
        return collect(running_.back());
      }
    if (running_.empty())
      return Error::success();
    std::vector<pollfd> watches;
    for (const Task &task : running_)
      task.lease->worker->addWatches(watches);
    allowingForks([&] { return poll(watches.data(), watches.size(), slice.count()); });
    for (Task &task : llvm::make_early_inc_range(running_))
      if (Error error = collect(task))
        return error;
    return Error::success();
  }

  Error advance(size_t errand, const Records *reply) {
    current_ = errand;
    std::optional<WorkerRequest> request;
    if (Error error = errands_[errand]->advance(reply).moveInto(request))
      return error;
    if (request)
      waiting_.push_back({errand, std::move(*request)});
    else if (++done_; watcher_.progressed)
      allowingForks([&] { watcher_.progressed(done_, errands_.size()); });
    return Error::success();
  }

  Error send(Task &task) {
    current_ = task.errand;
    std::unique_ptr<Worker> &worker = task.lease->worker;
    if (!worker)
      if (Error error = Worker::start(children_, task.request.activity).moveInto(worker))
        return error;
    worker->begin(task.request.bytes);
    return Error::success();
  }

  Error collect(Task &task) {
    current_ = task.errand;
    std::optional<Records> reply;
    if (Error error = task.lease->worker->proceed(task.request.activity).moveInto(reply)) {
      if (!task.lease->worker->diedOfAge())
        return error;
      llvm::consumeError(std::move(error));
      task.lease->worker.reset();
      return send(task);
    }
    if (!reply)
      return Error::success();
    task.lease->keepsWorker = reply->first("ready") != nullptr;
    running_.remove_if([&](const Task &each) { return &each == &task; });
    return advance(current_, &*reply);
  }

  const ArrayRef<Errand *> errands_;
  const WorkerPool &pool_;
  const Children &children_;
  const Watcher &watcher_;
  size_t &current_;
  Clock::time_point nextQuestion_;
  size_t started_ = 0, done_ = 0;
  std::list<Task> waiting_, running_;
};

} // namespace

Error runErrands(ArrayRef<Errand *> errands, const WorkerPool &pool, const Children &children,
                 const Watcher &watcher, size_t &failed) {
  return Runner(errands, pool, children, watcher, failed).run();
}

} // namespace bcresolve
