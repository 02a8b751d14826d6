// The examples in the README and the manual do what those pages show.
#include "testing.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include <filesystem>

using namespace bcresolve::test;
namespace fs = std::filesystem;
using llvm::StringRef;

namespace {

std::vector<fs::path> pages() {
  std::vector<fs::path> paths = {sourceDirectory() + "/README.md"};
  for (const fs::directory_entry &entry : fs::directory_iterator(sourceDirectory() + "/docs"))
    if (entry.path().extension() == ".md")
      paths.push_back(entry.path());
  return paths;
}

/// Each stretch of `text` between `opening` and the next `closing`.
Words between(StringRef text, StringRef opening, StringRef closing) {
  Words found;
  for (StringRef rest = text.split(opening).second; !rest.empty();
       rest = rest.split(opening).second)
    found.push_back(rest.split(closing).first.str());
  return found;
}

Words codeBlocks(const fs::path &page, const std::string &language) {
  return between(readFile(page), "```" + language + "\n", "```");
}

/// In shown output, "..." stands for any text.
bool matchesShown(StringRef shown, StringRef actual) {
  Words literals;
  for (StringRef literal : llvm::split(shown, "..."))
    literals.push_back(llvm::Regex::escape(literal));
  return llvm::Regex("^" + llvm::join(literals, ".*") + "$").match(actual);
}

} // namespace

TEST_CASE("each terminal session in the manual gives the output that it shows") {
  const std::string debian = deviceLibraries("5.2.3");
  const Scratch scratch;
  scratch.link("test", sourceDirectory() + "/test");
  scratch.link("docs", sourceDirectory() + "/docs");
  scratch.link("build", buildDirectory());
  const Variables variables = {
      {"PATH", fs::path(builtCommand("bcresolve")).parent_path().string() + ":/usr/bin"},
      {"HOME", scratch.root()},
      {"HIP_DEVICE_LIB_PATH", debian}};
  size_t count = 0;
  for (const fs::path &page : pages())
    for (const std::string &session : codeBlocks(page, "console"))
      for (const std::string &exchange : between("\n" + session + "$ ", "\n$ ", "\n$ ")) {
        const auto [command, shown] = StringRef(exchange).split('\n');
        // A session that shows a failure must fail, and its messages are part of what it shows.
        const bool fails = shown.contains("error:") || shown.contains("FAILED");
        const Outcome outcome = run({"/bin/sh", "-c", (fails ? "exec 2>&1; " : "") + command.str()},
                                    variables, "", scratch.root());
        CAPTURE(page, exchange, outcome.out);
        CHECK((outcome.status != 0) == fails);
        CHECK(matchesShown(shown, StringRef(outcome.out).rtrim('\n')));
        ++count;
      }
  CHECK(count >= 17);
}

TEST_CASE("the C++ in the manual compiles") {
  const Words snippets = codeBlocks(sourceDirectory() + "/docs/apis.md", "cpp");
  REQUIRE_FALSE(snippets.empty());
  std::string source = "#include <bcresolve/llvm.h>\nllvm::Error example(llvm::Module &module) {\n";
  for (const std::string &snippet : snippets)
    source += snippet;
  source += "return llvm::Error::success(); }\n";
  const Words forXla = codeBlocks(sourceDirectory() + "/docs/integrations.md", "cpp");
  REQUIRE(forXla.size() == 1);
  CHECK(run({CXX_COMPILER, "-std=c++17", "-fsyntax-only", "-x", "c++", "-", "-I",
             sourceDirectory() + "/include", "-isystem", LLVM_INCLUDE_DIR},
            {{"PATH", "/usr/bin:/bin"}}, forXla[0] + source)
            .status == 0);
}

TEST_CASE("the C example compiles a module, and reports an error") {
  const Scratch scratch;
  scratch.addLibraries("opt/rocm/amdgcn/bitcode", "5.2.3");
  const auto compile = [&](const char *module) {
    return run(
        {builtFile("test/docs/example-compile"), input(module), "gfx1030", scratch.path("out")},
        scratch.variables());
  };
  CHECK_THAT(compile("misspelt.ll").err, mentions("error: undefined symbol __ocml_sinn_f32"));
  CHECK_FALSE(scratch.has("out"));
  CHECK_THAT(compile("exp.ll").out, mentions("gfx1030, wave size 32"));
  CHECK_THAT(readFile(scratch.path("out")), mentions("k.kd"));
}

TEST_CASE("the example back end compiles XLA's module with a merged buffer") {
  const Scratch scratch;
  const std::string folder = deviceLibraries("6.4.3");
  const std::string deviceLib = scratch.path("device_lib");
  REQUIRE(run({systemProgram("llvm-link-22"), "/dev/null", "--override", folder + "/ockl.bc",
               "--override", folder + "/ocml.bc", "-o", deviceLib},
              {})
              .status == 0);
  const std::string object = scratch.path("fusion.hsaco");
  const Outcome compiled = run({builtFile("test/jit/host/example/example-jit"), "gfx90a:xnack-",
                                object, input("xla-shape.ll"), deviceLib},
                               scratch.variables());
  REQUIRE(compiled.status == 0);
  CHECK_THAT(compiled.err, isEmpty());
  CHECK_THAT(compiled.out, mentions("wave size 64, code object version 5, from memory"));
  CHECK_THAT(run({systemProgram("llvm-objdump-22"), "-D", "-T", object}, {}).out,
             mentions(".amdhsa_kernel fusion") && mentions(".amdhsa_float_denorm_mode_32 0") &&
                 !mentions("*UND*") && !mentions("s_swappc"));
  CHECK(scratch.bcresolve({"inspect", object, "-t", "gfx90a:xnack-"}).status == 0);
}

TEST_CASE("every link in the manual leads to a file, and to its heading") {
  for (const fs::path &page : pages())
    for (const std::string &link : between(readFile(page), "](", ")")) {
      CAPTURE(page, link);
      const auto [file, anchor] = StringRef(link).split('#');
      const fs::path target = file.empty() ? page : page.parent_path() / file.str();
      REQUIRE(fs::exists(target));
      std::string text = readFile(target);
      std::replace(text.begin(), text.end(), ' ', '-');
      CHECK((anchor.empty() || StringRef(text).contains_insensitive("#-" + anchor.str() + "\n")));
    }
}

TEST_CASE("the manual's CMake is that of the example back end") {
  const Words lists = codeBlocks(sourceDirectory() + "/docs/apis.md", "cmake");
  REQUIRE(lists.size() == 1);
  // The tests' hosts are built with this example, against each LLVM.
  const std::string tested = readFile(sourceDirectory() + "/docs/examples/jit/CMakeLists.txt");
  for (const StringRef line : llvm::split(StringRef(lists[0]).trim(), '\n'))
    CHECK_THAT(tested,
               mentions(line.contains("my_jit") ? line.split("my_jit").second.rtrim(')').str()
                                                : line.split(')').first.str()));
}
