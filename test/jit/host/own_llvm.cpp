// Uses its own LLVM before and after it loads libbcresolve.so and compiles a kernel with that.
#include <bcresolve/bcresolve.h>
#include <llvm/AsmParser/Parser.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/SourceMgr.h>

#include <dlfcn.h>

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name.
#define CALL(function) reinterpret_cast<decltype(&function)>(dlsym(library, #function))

namespace {

bool ownLlvmWorks() {
  llvm::LLVMContext context;
  llvm::SMDiagnostic problem;
  const auto module = llvm::parseAssemblyString("define void @f() { ret void }", problem, context);
  return module && module->getFunction("f");
}

} // namespace

int main(int argc, char **argv) {
  if (argc != 3 || !ownLlvmWorks())
    return 2;
  const size_t optionCount = llvm::cl::getRegisteredOptions().size();
  void *library = dlopen(argv[1], RTLD_NOW | RTLD_GLOBAL);
  if (!library) {
    llvm::errs() << dlerror() << '\n';
    return 1;
  }
  bcr_resolver *resolver = nullptr;
  bcr_module *module = nullptr;
  bcr_output *output = nullptr;
  bcr_error *error = CALL(bcr_resolver_create)(nullptr, &resolver);
  error = error ? error : CALL(bcr_module_from_file)(argv[2], &module);
  error = error ? error : CALL(bcr_compile)(resolver, "gfx90a", module, 3, &output);
  if (error) {
    llvm::errs() << CALL(bcr_error_text)(error) << '\n';
    return 1;
  }
  llvm::outs() << "compiled " << CALL(bcr_output_size)(output) << " bytes; "
               << llvm::cl::getRegisteredOptions().size() - optionCount << " options were added\n";
  CALL(bcr_output_destroy)(output);
  CALL(bcr_module_destroy)(module);
  CALL(bcr_resolver_destroy)(resolver);
  return ownLlvmWorks() ? 0 : 1;
}
