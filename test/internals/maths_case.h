// Writes the IR that calls one maths function, in each form that a front end may use.
#pragma once

#include "../sweep/maths_format.h"
#include "support/text.h"

#include <llvm/ADT/StringExtras.h>

namespace bcresolve::test {

enum class Form { Libm, Intrinsic, VectorIntrinsic, ConstrainedIntrinsic };

/// A function that applies `name` to one item. `declarations` gets what it calls.
inline std::string caseFor(StringRef name, StringRef shape, Form form, const sweep::Format &type,
                           std::string &declarations) {
  const char *const carrier = "double";
  const bool isNarrow = StringRef(type.type) != carrier;
  const bool isVector = form == Form::VectorIntrinsic;
  const auto scalarOf = [&](char kind) { return llvm::toLower(kind) != 'r' ? "i32" : type.type; };
  const auto typeOf = [&](char kind) {
    return isVector ? compose("<3 x {0}>", scalarOf(kind)) : scalarOf(kind);
  };
  const bool isConstrained = form == Form::ConstrainedIntrinsic;
  std::string text = compose("define internal void @case.{0}(ptr addrspace(1) %item) {1} {{\n",
                             name, isConstrained ? "strictfp" : "");
  for (unsigned field = 0; field < 7; ++field)
    text +=
        compose("%field{0} = getelementptr %item, ptr addrspace(1) %item, i32 0, i32 {0}\n", field);

  const char second = llvm::isUpper(shape.back()) ? shape.back() : '\0';
  std::vector<std::string> types, arguments;
  const auto pass = [&](const std::string &parameter, const std::string &value) {
    types.push_back(parameter);
    arguments.push_back(parameter + " " + value);
  };
  for (const auto &[index, kind] : llvm::enumerate(shape.drop_front().drop_back(second ? 1 : 0))) {
    text += kind == 'i' ? compose("%in{0} = load i32, ptr addrspace(1) %field5\n", index)
                        : compose("%wide{0} = load {1}, ptr addrspace(1) %field{0}\n"
                                  "%in{0} = {2} {1} %wide{0} to {3}\n",
                                  index, carrier, isNarrow ? "fptrunc" : "bitcast", type.type);
    if (!isVector || (name == "powi" && kind == 'i')) {
      pass(scalarOf(kind), compose("%in{0}", index));
      continue;
    }
    text += compose("%lanes{0} = insertelement {1} zeroinitializer, {2} %in{0}, i32 1\n", index,
                    typeOf(kind), scalarOf(kind));
    pass(typeOf(kind), compose("%lanes{0}", index));
  }

  std::string result = typeOf(shape.front());
  std::string callee = (isConstrained ? "llvm.experimental.constrained." : "llvm.") + name.str();
  if (isConstrained) {
    pass("metadata", R"(!"round.tonearest")");
    pass("metadata", R"(!"fpexcept.strict")");
  }
  std::string after = compose("%first = freeze {0} %result\n", result);
  const auto passPointer = [&](const char *value, char kind) {
    text += compose("{0}.slot = alloca {1}, addrspace(5)\n"
                    "{0}.at = addrspacecast ptr addrspace(5) {0}.slot to ptr\n",
                    value, typeOf(kind));
    pass("ptr", compose("{0}.at", value));
    return compose("{0} = load {1}, ptr {0}.at\n", value, typeOf(kind));
  };
  if (form == Form::Libm) {
    callee =
        name == "lgamma_r" ? compose("lgamma{0}_r", type.libmSuffix) : name.str() + type.libmSuffix;
    if (startsWith(name, "sincos")) {
      result = "void";
      after = passPointer("%first", 'r');
    }
    after += second ? passPointer("%second", second) : "";
  } else if (second) {
    result = compose("{{ {0}, {1} }", result, typeOf(second));
    after = compose("%first = extractvalue {0} %result, 0\n%second = extractvalue {0} %result, 1\n",
                    result);
  }
  // LLVM's parser gives an intrinsic the suffixes of its types.
  if (form == Form::Libm)
    declarations += compose("declare {0} @{1}({2})\n", result, callee, llvm::join(types, ", "));
  text += callee == "llvm.fmod"
              ? compose("%result = frem {0}, {1}\n", arguments[0], isVector ? "%lanes1" : "%in1")
              : compose("{0}call {1} @{2}({3})\n", result == "void" ? "" : "%result = ", result,
                        callee, llvm::join(arguments, ", "));
  text += after;

  const auto store = [&](const char *value, char kind, unsigned field) {
    text += isVector ? compose("{0}.lane = extractelement {1} {0}, i32 1\n", value, typeOf(kind))
                     : compose("{0}.lane = freeze {1} {0}\n", value, typeOf(kind));
    text += llvm::toLower(kind) != 'r'
                ? compose("store i32 {0}.lane, ptr addrspace(1) %field6\n", value)
                : compose("{0}.wide = {1} {2} {0}.lane to {3}\n"
                          "store {3} {0}.wide, ptr addrspace(1) %field{4}\n",
                          value, isNarrow ? "fpext" : "bitcast", type.type, carrier, field);
  };
  store("%first", shape.front(), 3);
  if (second)
    store("%second", second, 4);
  return text + "ret void\n}\n";
}

} // namespace bcresolve::test
