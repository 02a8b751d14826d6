// The requests of `bcresolve-worker serve`. os/protocol.h has the form of a record.
//
// Requests and replies take turns on a socket. A reply has a "ready" record if the worker stays for
// another request, which it never does after a failure. Every request has "processor", "features"
// and "level", and these:
//
//   To compile: "bitcode", unless there are only objects; any "object", to be linked with it;
//   "quick"; any "function", as an earlier reply gave it; and
//   "assembly", for text in place of a code object. "count-registers" asks for one "registers"
//   (VGPRs, AGPRs and SGPRs, with spaces) for the functions of the module and then of each object.
//     -> "code-object", with a "kernel" and the registers that it "reaches" for each; or
//        "assembly"; any "warning". Else "error", with one of "crashed",
//        "shortage", "reads-file" and "no-proc", or with what in the module is at fault: an
//        "unselected" intrinsic, or a "cause" (see back_end_errors.cpp) with its "subject" and
//        "in-function". Or one "undefined" for each missing symbol; or one "dropped" for each
//        function that the back end removed as unfit for the processor ("FUNCTION FEATURE").
//
//   To make machine code of single functions: "bitcode", and one "extract" for each name.
//     -> one "function" for each, in order. It is empty if the function must be inlined.
#pragma once

#include "os/protocol.h"

namespace bcresolve {

inline constexpr int workerSocket = CHILD_REPLY_FD;
/// A pipe that nothing is written to. When its other end closes, the kernel kills the worker. The
/// parent-death signal will not do, since it comes when the thread that started the worker ends.
inline constexpr int workerLifeline = CHILD_REPLY_FD + 1;

} // namespace bcresolve
