#include "link/c_runtime.h"

#include "llvm_versions/printf_emitter.h"

#include <llvm/IR/Module.h>

namespace bcresolve {
namespace {

using llvm::CallInst;
using llvm::Type;
using llvm::Value;
using Builder = llvm::IRBuilder<>;

constexpr unsigned globalAddressSpace = 1;
constexpr llvm::StringLiteral sizedDelete = "_ZdlPvm";

constexpr llvm::StringLiteral mallocCallees[] = {"__ockl_dm_alloc"};
constexpr llvm::StringLiteral freeCallees[] = {"__ockl_dm_dealloc"};
constexpr llvm::StringLiteral sanitizerMallocCallees[] = {sanitizerMalloc};
constexpr llvm::StringLiteral sanitizerFreeCallees[] = {"__asan_free_impl"};
constexpr llvm::StringLiteral printfCallees[] = {"__ockl_printf_begin", "__ockl_printf_append_args",
                                                 "__ockl_printf_append_string_n"};
constexpr llvm::StringLiteral assertCallees[] = {
    "__ockl_fprintf_stderr_begin", "__ockl_printf_append_args", "__ockl_printf_append_string_n"};

/// Only the generic address space converts to and from every other.
Value *generic(Builder &builder, Value *pointer) {
  return builder.CreateAddrSpaceCast(pointer, builder.getPtrTy());
}

Value *pointerArgument(Builder &builder, const CallInst &call, unsigned index) {
  return generic(builder, call.getArgOperand(index));
}

Value *sizeArgument(Builder &builder, const CallInst &call, unsigned index) {
  return builder.CreateZExtOrTrunc(call.getArgOperand(index), builder.getInt64Ty());
}

Value *byteArgument(Builder &builder, const CallInst &call) {
  return builder.CreateZExtOrTrunc(call.getArgOperand(1), builder.getInt8Ty());
}

/// `value` as the type that `call` expects; null if it expects none.
Value *resultFor(Builder &builder, const CallInst &call, Value *value) {
  Type *type = call.getType();
  if (type->isVoidTy())
    return nullptr;
  return type->isPointerTy() ? builder.CreateAddrSpaceCast(generic(builder, value), type)
                             : builder.CreateSExtOrTrunc(value, type);
}

Value *callLibrary(Builder &builder, StringRef name, Type *result, ArrayRef<Value *> arguments) {
  const llvm::SmallVector<Type *, 2> parameters(arguments.size(), builder.getInt64Ty());
  return builder.CreateCall(builder.GetInsertBlock()->getModule()->getOrInsertFunction(
                                name, llvm::FunctionType::get(result, parameters, false)),
                            arguments);
}

Value *emitMemcpy(Builder &builder, CallInst &call) {
  Value *to = pointerArgument(builder, call, 0);
  Value *from = pointerArgument(builder, call, 1);
  builder.CreateMemCpy(to, llvm::Align(1), from, llvm::Align(1), sizeArgument(builder, call, 2));
  return resultFor(builder, call, to);
}

Value *emitMempcpy(Builder &builder, CallInst &call) {
  emitMemcpy(builder, call);
  Value *size = sizeArgument(builder, call, 2);
  return resultFor(builder, call,
                   builder.CreateGEP(builder.getInt8Ty(), pointerArgument(builder, call, 0), size));
}

Value *emitMemmove(Builder &builder, CallInst &call) {
  Value *to = pointerArgument(builder, call, 0);
  Value *from = pointerArgument(builder, call, 1);
  builder.CreateMemMove(to, llvm::Align(1), from, llvm::Align(1), sizeArgument(builder, call, 2));
  return resultFor(builder, call, to);
}

Value *emitMemset(Builder &builder, CallInst &call) {
  Value *to = pointerArgument(builder, call, 0);
  Value *byte = byteArgument(builder, call);
  builder.CreateMemSet(to, byte, sizeArgument(builder, call, 2), llvm::Align(1));
  return resultFor(builder, call, to);
}

struct Probe {
  Value *isFound;
  Value *result;
};

/// A loop over the indices below the call's third argument, if it has one. Gives the result of the
/// first probe that finds something, else zero.
Value *emitSearch(Builder &builder, CallInst &call, llvm::function_ref<Probe(Value *)> probeAt) {
  Value *size = call.arg_size() > 2 ? sizeArgument(builder, call, 2) : builder.getInt64(~0ULL);
  llvm::BasicBlock *before = call.getParent();
  llvm::BasicBlock *after = before->splitBasicBlock(&call);
  auto *test = llvm::BasicBlock::Create(call.getContext(), "", call.getFunction(), after);
  auto *body = llvm::BasicBlock::Create(call.getContext(), "", call.getFunction(), after);
  before->getTerminator()->setSuccessor(0, test);

  builder.SetInsertPoint(test);
  llvm::PHINode *index = builder.CreatePHI(size->getType(), 2);
  builder.CreateCondBr(builder.CreateICmpULT(index, size), body, after);
  builder.SetInsertPoint(body);
  const Probe probe = probeAt(index);
  index->addIncoming(builder.getInt64(0), before);
  index->addIncoming(builder.CreateAdd(index, builder.getInt64(1)), body);
  builder.CreateCondBr(probe.isFound, after, test);

  builder.SetInsertPoint(&call);
  llvm::PHINode *result = builder.CreatePHI(probe.result->getType(), 2);
  result->addIncoming(llvm::Constant::getNullValue(result->getType()), test);
  result->addIncoming(probe.result, body);
  return resultFor(builder, call, result);
}

Value *byteAt(Builder &builder, const CallInst &call, unsigned argument, Value *index) {
  Value *address = builder.CreateGEP(builder.getInt8Ty(), call.getArgOperand(argument), index);
  return builder.CreateZExt(builder.CreateLoad(builder.getInt8Ty(), address), builder.getInt32Ty());
}

template <bool StopsAtNull> Value *emitCompare(Builder &builder, CallInst &call) {
  return emitSearch(builder, call, [&](Value *index) {
    Value *left = byteAt(builder, call, 0, index);
    Value *difference = builder.CreateSub(left, byteAt(builder, call, 1, index));
    Value *isFound = builder.CreateIsNotNull(difference);
    return Probe{StopsAtNull ? builder.CreateOr(isFound, builder.CreateIsNull(left)) : isFound,
                 difference};
  });
}

Value *emitStrlen(Builder &builder, CallInst &call) {
  return emitSearch(builder, call, [&](Value *index) {
    return Probe{builder.CreateIsNull(byteAt(builder, call, 0, index)), index};
  });
}

Value *emitMemchr(Builder &builder, CallInst &call) {
  return emitSearch(builder, call, [&](Value *index) {
    Value *address =
        builder.CreateGEP(builder.getInt8Ty(), pointerArgument(builder, call, 0), index);
    Value *byte = builder.CreateLoad(builder.getInt8Ty(), address);
    return Probe{builder.CreateICmpEQ(byte, byteArgument(builder, call)), address};
  });
}

Value *addressArgument(Builder &builder, const CallInst &call) {
  return builder.CreatePtrToInt(pointerArgument(builder, call, 0), builder.getInt64Ty());
}

Value *allocate(Builder &builder, Value *size) {
  return callLibrary(builder, mallocCallees[0], builder.getPtrTy(globalAddressSpace), size);
}

Value *emitFree(Builder &builder, CallInst &call) {
  callLibrary(builder, freeCallees[0], builder.getVoidTy(), addressArgument(builder, call));
  return nullptr;
}

/// Where the sanitizer's reports say that the call was made.
Value *programCounter(Builder &builder) {
  return callLibrary(builder, "llvm.amdgcn.s.getpc", builder.getInt64Ty(), {});
}

Value *allocateSanitized(Builder &builder, Value *size) {
  Value *address =
      callLibrary(builder, sanitizerMalloc, builder.getInt64Ty(), {size, programCounter(builder)});
  return builder.CreateIntToPtr(address, builder.getPtrTy());
}

Value *emitSanitizerFree(Builder &builder, CallInst &call) {
  callLibrary(builder, sanitizerFreeCallees[0], builder.getVoidTy(),
              {addressArgument(builder, call), programCounter(builder)});
  return nullptr;
}

template <Value *(*Allocate)(Builder &, Value *)>
Value *emitMalloc(Builder &builder, CallInst &call) {
  return resultFor(builder, call, Allocate(builder, sizeArgument(builder, call, 0)));
}

template <Value *(*Allocate)(Builder &, Value *)>
Value *emitCalloc(Builder &builder, CallInst &call) {
  Value *product =
      builder.CreateBinaryIntrinsic(llvm::Intrinsic::umul_with_overflow,
                                    sizeArgument(builder, call, 0), sizeArgument(builder, call, 1));
  // For a size of 0 there is no memory.
  Value *size = builder.CreateSelect(builder.CreateExtractValue(product, 1), builder.getInt64(0),
                                     builder.CreateExtractValue(product, 0));
  Value *memory = Allocate(builder, size);
  builder.CreateMemSet(
      memory, builder.getInt8(0),
      builder.CreateSelect(builder.CreateIsNull(memory), builder.getInt64(0), size),
      llvm::Align(1));
  return resultFor(builder, call, memory);
}

/// Not every front end applies C's promotions to the arguments of a variadic call.
Value *promoted(Builder &builder, const CallInst &call, unsigned index) {
  Value *value = call.getArgOperand(index);
  const Type *type = value->getType();
  if (type->isPointerTy())
    return generic(builder, value);
  if (type->isFloatingPointTy())
    return builder.CreateFPExt(value, builder.getDoubleTy());
  const bool isSigned = !type->isIntegerTy(1) && !call.paramHasAttr(index, llvm::Attribute::ZExt);
  return builder.CreateIntCast(value, builder.getIntNTy(type->getIntegerBitWidth() > 32 ? 64 : 32),
                               isSigned);
}

Value *emitPrintf(Builder &builder, CallInst &call) {
  llvm::SmallVector<Value *, 8> arguments;
  for (unsigned index = 0; index < call.arg_size(); ++index)
    arguments.push_back(promoted(builder, call, index));
  return resultFor(builder, call, emitHostcallPrintf(builder, arguments));
}

Value *textConstant(Builder &builder, StringRef text) {
  constexpr unsigned constantAddressSpace = 4;
  return generic(builder, builder.CreateGlobalString(text, "", constantAddressSpace));
}

Value *emitPuts(Builder &builder, CallInst &call) {
  return resultFor(builder, call,
                   emitHostcallPrintf(builder, {textConstant(builder, "%s\n"),
                                                pointerArgument(builder, call, 0)}));
}

Value *emitPutchar(Builder &builder, CallInst &call) {
  Value *character = builder.CreateAnd(promoted(builder, call, 0), 0xFF);
  emitHostcallPrintf(builder, {textConstant(builder, "%c"), character});
  return resultFor(builder, call, character);
}

Value *emitTrap(Builder &builder, CallInst & /*call*/) {
  callLibrary(builder, "llvm.trap", builder.getVoidTy(), {});
  return nullptr;
}

Value *emitAssertFail(Builder &builder, CallInst &call) {
  // The emitter writes to stdout, and stderr differs only in the call that begins the message.
  llvm::BasicBlock *block = call.getParent();
  llvm::Instruction *before = call.getPrevNode();
  emitHostcallPrintf(builder,
                     {textConstant(builder, "%s:%u: %s: Assertion `%s' failed.\n"),
                      pointerArgument(builder, call, 1), promoted(builder, call, 2),
                      pointerArgument(builder, call, 3), pointerArgument(builder, call, 0)});
  auto &begin = llvm::cast<CallInst>(
      *std::find_if(before ? std::next(before->getIterator()) : block->begin(), block->end(),
                    [](const llvm::Instruction &each) { return llvm::isa<CallInst>(each); }));
  Builder atBegin(&begin);
  begin.replaceAllUsesWith(callLibrary(atBegin, assertCallees[0], builder.getInt64Ty(), {}));
  begin.eraseFromParent();
  return emitTrap(builder, call);
}

constexpr RuntimeFunction runtimeFunctions[] = {
    {"__assert_fail", "vppnp",
     "void __assert_fail(const char *, const char *, unsigned, const char *)", emitAssertFail,
     assertCallees},
    {"__assertfail", "v.", "void __assertfail(...)", emitTrap},
    {"__cxa_deleted_virtual", "v", "void __cxa_deleted_virtual()", emitTrap},
    {"__cxa_pure_virtual", "v", "void __cxa_pure_virtual()", emitTrap},
    {"abort", "v", "void abort()", emitTrap},
    {"bcmp", "nppn", "int bcmp(const void *, const void *, size_t)", emitCompare<false>},
    {"calloc", "pnn", "void *calloc(size_t, size_t)", emitCalloc<allocate>, mallocCallees},
    {"free", "vp", "void free(void *)", emitFree, freeCallees},
    {"malloc", "pn", "void *malloc(size_t)", emitMalloc<allocate>, mallocCallees},
    {"memchr", "ppnn", "void *memchr(const void *, int, size_t)", emitMemchr},
    {"memcmp", "nppn", "int memcmp(const void *, const void *, size_t)", emitCompare<false>},
    {"memcpy", "pppn", "void *memcpy(void *, const void *, size_t)", emitMemcpy},
    {"memmove", "pppn", "void *memmove(void *, const void *, size_t)", emitMemmove},
    {"mempcpy", "pppn", "void *mempcpy(void *, const void *, size_t)", emitMempcpy},
    {"memset", "ppnn", "void *memset(void *, int, size_t)", emitMemset},
    {"printf", "np.", "int printf(const char *, ...)", emitPrintf, printfCallees},
    {"putchar", "nn", "int putchar(int)", emitPutchar, printfCallees},
    {"puts", "np", "int puts(const char *)", emitPuts, printfCallees},
    {"strcmp", "npp", "int strcmp(const char *, const char *)", emitCompare<true>},
    {"strlen", "np", "size_t strlen(const char *)", emitStrlen},
    {"strncmp", "nppn", "int strncmp(const char *, const char *, size_t)", emitCompare<true>},
    {sizedDelete, "vpn", "void operator delete(void *, size_t)", emitFree, freeCallees},
};

constexpr RuntimeFunction sanitizerFunctions[] = {
    {"calloc", "pnn", "void *calloc(size_t, size_t)", emitCalloc<allocateSanitized>,
     sanitizerMallocCallees},
    {"free", "vp", "void free(void *)", emitSanitizerFree, sanitizerFreeCallees},
    {"malloc", "pn", "void *malloc(size_t)", emitMalloc<allocateSanitized>, sanitizerMallocCallees},
    {sizedDelete, "vpn", "void operator delete(void *, size_t)", emitSanitizerFree,
     sanitizerFreeCallees},
};

/// C++'s new and delete are malloc and free, as in HIP's headers.
StringRef withoutOperators(StringRef name) {
  if (isOneOf(name, {"_Znwm", "_Znam"}))
    return "malloc";
  if (isOneOf(name, {"_ZdlPv", "_ZdaPv"}))
    return "free";
  return name == "_ZdaPvm" ? StringRef(sizedDelete) : name;
}

bool matches(char letter, const Type *type) {
  return letter == 'p' ? type->isPointerTy() : letter == 'n' && type->isIntegerTy();
}

} // namespace

bool RuntimeFunction::accepts(const llvm::FunctionType &type) const {
  StringRef parameters = shape.drop_front();
  ArrayRef<Type *> given = type.params();
  // Some front ends declare printf anew for each list of arguments.
  if (parameters.consume_back("."))
    given = given.take_front(parameters.size());
  else if (type.isVarArg())
    return false;
  return (type.getReturnType()->isVoidTy() || matches(shape.front(), type.getReturnType())) &&
         std::equal(parameters.begin(), parameters.end(), given.begin(), given.end(), matches);
}

bool RuntimeFunction::acceptsArguments(const CallInst &call) const {
  return accepts(*call.getFunctionType()) && llvm::all_of(call.args(), [](const Value *argument) {
           const Type *type = argument->getType();
           return type->isPointerTy() || ((type->isIntegerTy() || type->isFloatingPointTy()) &&
                                          type->getScalarSizeInBits() <= 64);
         });
}

const RuntimeFunction *findRuntimeFunction(StringRef name, bool usesSanitizerHeap) {
  name = withoutOperators(name);
  if (usesSanitizerHeap)
    for (const RuntimeFunction &function : sanitizerFunctions)
      if (function.name == name)
        return &function;
  for (const RuntimeFunction &function : runtimeFunctions)
    if (function.name == name)
      return &function;
  return nullptr;
}

} // namespace bcresolve
