// Has children answer requests side by side, all from the calling thread. Threads were rejected:
// the host's crash handlers and callbacks would then run on threads that it never made.
#pragma once

#include "protocol/messages.h"
#include "protocol/pool.h"

namespace bcresolve {

/// Fails if the host wants the work stopped. It is asked at most every 25 ms: in Python, asking
/// means waiting for the interpreter's lock.
Error checkCancelled(Activity &activity);

/// Gets a reply's bytes, or why the child gave none. An error of its own stops the exchange.
using OnBytes = llvm::function_ref<Error(size_t index, Expected<std::string> reply)>;

/// The requests start in order. The time that this takes is added to the activity's, and at its
/// limit, as on cancellation, the children at work are stopped.
Error exchange(const Pool &pool, size_t count, llvm::function_ref<std::string(size_t)> request,
               OnBytes onReply, Activity &activity);

Error improperReply(const Activity &activity);

/// For one request.
template <typename Answer>
Expected<Answer> exchangeOne(const Pool &pool, std::string request, Activity &activity) {
  std::optional<Answer> answer;
  const auto take = [&](size_t, Expected<std::string> bytes) -> Error {
    if (!bytes)
      return bytes.takeError();
    answer = decode<Answer>(*bytes);
    return answer ? Error::success() : improperReply(activity);
  };
  if (Error error = exchange(pool, 1, [&](size_t) { return std::move(request); }, take, activity))
    return error;
  return std::move(*answer);
}

/// For a worker's requests. Each reply has a result or an error, be it that the worker died.
template <typename MakeRequest, typename OnReply>
Error askWorkers(const Pool &pool, size_t count, MakeRequest request, OnReply onReply,
                 Activity &activity) {
  using Answer = Reply<typename std::decay_t<decltype(request(0))>::Result>;
  const auto take = [&](size_t index, Expected<std::string> bytes) -> Error {
    Answer reply = bytes ? decode<Answer>(*bytes).value_or(Answer()) : Answer();
    if (!reply.result && !reply.report.error)
      reply.report.error = takeDiagnostic(bytes ? improperReply(activity) : bytes.takeError());
    return onReply(index, std::move(reply));
  };
  return exchange(
      pool, count, [&](size_t index) { return encodeRequest(request(index)); }, take, activity);
}

} // namespace bcresolve
