#include "maths_kernel.h"

#include <llvm/ADT/StringExtras.h>

namespace bcresolve::sweep {
namespace {

constexpr unsigned resultField = 3, secondField = 4, inputField = 5, integerField = 6;

/// "half" for "<2 x half>".
StringRef scalarOf(StringRef type) {
  return type.consume_front("<2 x ") ? type.drop_back() : type;
}

class KernelWriter {
public:
  std::string text;

  /// Gives the value's name.
  std::string add(const std::string &instruction) {
    text += compose("  %v{0} = {1}\n", ++count_, instruction);
    return compose("%v{0}", count_);
  }

  std::string field(unsigned index) {
    return add(
        compose("getelementptr {0}, ptr addrspace(1) %items, i32 %id, i32 {1}", itemType, index));
  }

  /// x, y, z, and x again.
  std::string nextReal(StringRef type) {
    return cast(load("double", reals_++ % 3), "double", type, "fptrunc");
  }

  std::string argument(char kind, StringRef type) {
    const StringRef scalar = scalarOf(type);
    if (kind == 'c') {
      const std::string real = insert(type, "zeroinitializer", nextReal(scalar), "0");
      return insert(type, real, nextReal(scalar), "1");
    }
    if (kind == 'w') {
      const std::string shift = add("and i32 " + load("i32", inputField) + ", 63");
      const std::string bits = load("i64", 0), by = cast(shift, "i32", "i64", "zext");
      return cast(add(compose("ashr i64 {0}, {1}", bits, by)), "i64", scalar, "trunc");
    }
    const std::string value = kind == 'r' ? nextReal(scalar)
                                          : cast(load("i32", inputField), "i32", scalar,
                                                 scalar == "i64" ? "sext" : "trunc");
    return scalar == type ? value : insert(type, "zeroinitializer", value, "%half");
  }

  void store(std::string value, StringRef type, unsigned index, StringRef lane = "%half") {
    const StringRef scalar = scalarOf(type);
    if (scalar != type)
      value = add(compose("extractelement {0} {1}, i32 {2}", type, value, lane));
    const bool isInteger = scalar.front() == 'i';
    const char *stored = isInteger ? "i32" : "double";
    value = cast(value, scalar, stored, isInteger ? "sext" : "fpext");
    const std::string place = field(isInteger ? integerField : index);
    text += compose("  store {0} {1}, ptr addrspace(1) {2}\n", stored, value, place);
  }

private:
  std::string load(StringRef type, unsigned index) {
    return add(compose("load {0}, ptr addrspace(1) {1}", type, field(index)));
  }

  std::string cast(const std::string &value, StringRef from, StringRef to, StringRef how) {
    return from == to ? value : add(compose("{0} {1} {2} to {3}", how, from, value, to));
  }

  std::string insert(StringRef type, StringRef into, StringRef value, StringRef lane) {
    return add(compose("insertelement {0} {1}, {2} {3}, i32 {4}", type, into, scalarOf(type), value,
                       lane));
  }

  unsigned count_ = 0, reals_ = 0;
};

} // namespace

MathsCase MathsCase::of(Function declared) {
  MathsCase made{std::move(declared)};
  StringRef name = StringRef(made.declared.name).drop_front(StringRef("__ocml_").size());
  for (const Format &format : {halfFormat, singleFormat, doubleFormat})
    if (name.consume_back(compose("_{0}", format.suffix)) ||
        name.consume_back(compose("_2{0}", format.suffix))) {
      made.format = format;
      break;
    }
  for (const MathsFunction &function : mathsFunctions())
    if (function.name == name)
      made.function = &function;
  return made;
}

std::string MathsCase::kernel() const {
  KernelWriter writer;
  const std::string &result = declared.result.type, &first = declared.parameters.front().type;
  const std::string second = function->shape.back() == 'R' ? first
                             : scalarOf(first) == first    ? "i32"
                                                           : "<2 x i32>";
  std::vector<std::string> types, arguments;
  std::string slot;
  for (const auto &[kind, parameter] :
       llvm::zip(StringRef(function->shape).drop_front(), declared.parameters)) {
    if (llvm::isUpper(kind))
      slot = writer.add("alloca " + second + ", addrspace(5)");
    types.push_back(parameter.type + parameter.extension);
    arguments.push_back(types.back() + " " +
                        (slot.empty() ? writer.argument(kind, parameter.type) : slot));
  }
  const std::string value =
      writer.add(compose("call {0} @{1}({2})", result, declared.name, llvm::join(arguments, ", ")));
  if (result.front() == '{') {
    writer.store(writer.add(compose("extractvalue {0} {1}, 0", result, value)), first, resultField);
    writer.store(writer.add(compose("extractvalue {0} {1}, 1", result, value)), second,
                 secondField);
  } else if (result.front() == '[') {
    // A small structure, as clang returns it in words.
    const std::string word = writer.add(compose("extractvalue {0} {1}, 0", result, value));
    const std::string bits = format.isHalf() ? writer.add("trunc i32 " + word + " to i16") : word;
    writer.store(
        writer.add(compose("bitcast {0} {1} to {2}", format.isHalf() ? "i16" : "i32", bits, first)),
        first, resultField);
    writer.store(writer.add(compose("extractvalue {0} {1}, 1", result, value)), second,
                 secondField);
  } else if (function->shape.front() == 'c') {
    writer.store(value, result, resultField, "0");
    writer.store(value, result, secondField, "1");
  } else {
    writer.store(value, result, resultField);
  }
  if (!slot.empty())
    writer.store(writer.add(compose("load {0}, ptr addrspace(5) {1}", second, slot)), second,
                 secondField);
  return compose(R"(declare {0} @{1}({2})
define amdgpu_kernel void @k.{1}(ptr addrspace(1) %items) {{
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %first = mul i32 %group, {3}
  %id = add i32 %first, %lane
  %half = and i32 %id, 1
{4}  ret void
})",
                 result, declared.name, llvm::join(types, ", "), groupSize, writer.text);
}

} // namespace bcresolve::sweep
