// The requests that a worker answers, and their results.
//
// A worker is first sent a Setup, which has no reply. A request is its place in WorkerRequest and
// then its members. What follows the fate in a reply is a Reply of the request's Result.
#pragma once

#include "object/inspect.h"
#include "protocol/core_fields.h"
#include "protocol/launch_layout.h"

#include <variant>

namespace bcresolve {

struct Setup {
  /// So that a worker of another release can refuse the rest.
  std::string version;
  /// In the order of their table, as `optionText` gives them.
  std::vector<std::string> options;
  std::string builtInRoot;
  ProcessPlace place;
  FrontEnd frontEnd;
};
BCRESOLVE_FIELDS(Setup, version, options, builtInRoot, place, frontEnd);

/// What a worker has to tell whether or not it succeeds.
struct Report {
  std::optional<Diagnostic> error;
  Journal journal;
  /// Seconds, by the name of the step.
  std::vector<std::pair<std::string, double>> times;
  /// With the option to save them: each one's name and contents.
  std::vector<std::pair<std::string, std::string>> temporaries;
};
BCRESOLVE_FIELDS(Report, error, journal, times, temporaries);

template <typename Result> struct Reply {
  Report report;
  std::optional<Result> result;
};
template <typename Result> struct Fields<Reply<Result>> {
  template <typename Self> static auto of(Self &self) { return std::tie(self.report, self.result); }
};

/// Some kernels of a linked module, with all that they use.
struct Part {
  /// In a canonical form, which stays the same if other kernels or its own names change.
  std::string bitcode;
  /// What each placeholder in it stands for: see placeholders.h.
  std::vector<std::string> names = {};
  /// Whether it is to be compiled the quick way, and the library functions that it may then call.
  bool isQuick = false;
  std::vector<std::string> callees = {};
  /// Whether it has a symbol that only the optimiser can get rid of.
  bool mayFail = false;
};
BCRESOLVE_FIELDS(Part, bitcode, names, isQuick, callees, mayFail);

struct MachineChoice {
  std::string processor;
  std::string features;
  /// 0 to 3.
  unsigned level = 0;
  bool writesAssembly = false;
};
BCRESOLVE_FIELDS(MachineChoice, processor, features, level, writesAssembly);

BCRESOLVE_FIELDS(Expectation, target, isaNumber, codeObjectVersion, kernels, hasIr);

/// A relocatable object among a job's inputs.
struct InputObject {
  Input file;
  /// Whether another input defines one of its functions too, and may so take its kernels' calls.
  bool sharesFunction = false;
};
BCRESOLVE_FIELDS(InputObject, file, sharesFunction);

/// For messages. Nothing here changes the code.
struct Origin {
  std::string moduleName;
  /// A library's path is the first, its stem and the second. Empty if no install was used.
  std::string libraryPrefix, librarySuffix;
};
BCRESOLVE_FIELDS(Origin, moduleName, libraryPrefix, librarySuffix);

struct Linked {
  Plan plan;
  /// All that the search could choose, for the fingerprint.
  std::vector<std::shared_ptr<const Install>> installs = {};
  /// As the engine gave it; empty if it changed during the link.
  std::string searchState = {};
  /// The path of OpenMP's device runtime, if one was found and linked.
  std::string openMpRuntime = {};
  /// The product, unless that is code.
  std::string ir = {};

  std::vector<Part> parts = {};
  std::vector<InputObject> objects = {};
  MachineChoice machine = {};
  Expectation expectation = {};
  Origin origin = {};
  /// By symbol, the input that leaves it undefined, if there are several.
  std::map<std::string, std::string> users = {};
};
BCRESOLVE_FIELDS(Linked, plan, installs, searchState, openMpRuntime, ir, parts, objects, machine,
                 expectation, origin, users);

/// Reads a job's files, links the libraries, and splits the module.
struct LinkRequest {
  using Result = Linked;
  Job job;
  /// One of the job's, or empty for the default.
  std::string target;
};
BCRESOLVE_FIELDS(LinkRequest, job, target);

/// A function of the device libraries as machine code, which a quick compile only calls.
struct LibraryFunction {
  std::string name;
  Registers registers = {};
  /// The attributes that say which of a kernel's hidden inputs it does without.
  std::vector<std::string> attributes = {};
  /// Empty if it must be inlined.
  std::string object = {};
};
BCRESOLVE_FIELDS(LibraryFunction, name, registers, attributes, object);

struct FunctionRequest {
  using Result = LibraryFunction;
  MachineChoice machine;
  /// That of a part that calls it.
  std::string bitcode;
  std::string name;
};
BCRESOLVE_FIELDS(FunctionRequest, machine, bitcode, name);

struct Generated {
  /// A relocatable object, or assembly. Empty if there are `undefined` symbols.
  std::string code;
  std::vector<std::string> undefined = {};
  /// Whether a kernel keeps in memory what it had no register for.
  bool spills = false;
  Warnings warnings = {};
};
BCRESOLVE_FIELDS(Generated, code, undefined, spills, warnings);

/// Optimises a part, generates its code, and checks its kernels.
struct GenerateRequest {
  using Result = Generated;
  MachineChoice machine;
  std::string bitcode;
  bool isQuick = false;
  std::vector<LibraryFunction> functions = {};
  /// The job's own objects, whose registers its kernels must allow for.
  std::vector<std::shared_ptr<const std::string>> objects = {};
  Origin origin = {};
};
BCRESOLVE_FIELDS(GenerateRequest, machine, bitcode, isQuick, functions, objects, origin);

struct NamedObject {
  std::string code;
  /// Those of its part.
  std::vector<std::string> names;
};
BCRESOLVE_FIELDS(NamedObject, code, names);

/// Makes one code object, and checks it. Its result has no spills or warnings.
struct JoinRequest {
  using Result = Generated;
  MachineChoice machine;
  std::vector<NamedObject> parts = {};
  std::vector<std::string> functions = {};
  std::vector<InputObject> objects = {};
  Expectation expectation = {};
  Origin origin = {};
};
BCRESOLVE_FIELDS(JoinRequest, machine, parts, functions, objects, expectation, origin);

/// The launcher's reply to a launch has the same members, and no Report before them.
struct Executed {
  /// BCR_OK unless there is an `error`.
  bcr_error_code code = BCR_OK;
  std::string error = {};
  bool ranOutOfTime = false, wasLoading = false;
  /// Wave instructions; 0 on a GPU.
  uint64_t instructions = 0;
  std::string output = {};
  /// As the kernel left it.
  std::string memory = {};
};
BCRESOLVE_FIELDS(Executed, code, error, ranOutOfTime, wasLoading, instructions, output, memory);

struct KernelRun {
  std::string kernel, descriptor;
  /// As launch_layout.h has it.
  std::string dispatch;
};
BCRESOLVE_FIELDS(KernelRun, kernel, descriptor, dispatch);

/// Runs kernels of one code object on the emulator, in turn.
struct ExecuteRequest {
  using Result = Executed;
  std::shared_ptr<const std::string> codeObject;
  std::string processor;
  std::vector<std::string> printfFormats;
  std::vector<KernelRun> runs;
  int64_t milliseconds = 0;
  std::vector<launch_buffer> layout;
  std::vector<std::string> bufferNames;
  std::shared_ptr<const std::string> memory;
};
BCRESOLVE_FIELDS(ExecuteRequest, codeObject, processor, printfFormats, runs, milliseconds, layout,
                 bufferNames, memory);

struct DisassembleRequest {
  using Result = std::string;
  /// A code object.
  Input file;
};
BCRESOLVE_FIELDS(DisassembleRequest, file);

using WorkerRequest = std::variant<LinkRequest, FunctionRequest, GenerateRequest, JoinRequest,
                                   ExecuteRequest, DisassembleRequest>;

template <typename Request> std::string encodeRequest(const Request &request) {
  return encode(WorkerRequest(std::in_place_type<Request>).index(), request);
}

} // namespace bcresolve
