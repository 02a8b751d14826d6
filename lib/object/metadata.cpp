#include "object/metadata.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/BinaryFormat/MsgPackReader.h>

namespace bcresolve {
namespace {

namespace msgpack = llvm::msgpack;

/// Reads value by value, since msgpack::Document aborts on some damaged input.
class Cursor {
public:
  explicit Cursor(StringRef bytes) : reader_(bytes) {}

  template <typename Visit> bool eachKey(Visit visit) {
    const size_t count = expect(msgpack::Type::Map) ? value_.Length : 0;
    for (size_t index = 0; index < count && isSound_; ++index)
      if (expect(msgpack::Type::String))
        visit(StringRef(value_.Raw));
    return isSound_;
  }

  template <typename Visit> void eachItem(Visit visit) {
    const size_t count = expect(msgpack::Type::Array) ? value_.Length : 0;
    for (size_t index = 0; index < count && isSound_; ++index)
      visit();
  }

  std::string text() { return expect(msgpack::Type::String) ? value_.Raw.str() : ""; }

  /// A truth value counts as one.
  uint64_t number() {
    if (next() && value_.Kind == msgpack::Type::Boolean)
      return value_.Bool;
    isSound_ &= value_.Kind == msgpack::Type::UInt || value_.Kind == msgpack::Type::Int;
    return isSound_ ? value_.UInt : 0;
  }

  void skip() {
    for (uint64_t pending = 1; pending > 0 && next(); --pending) {
      if (value_.Kind == msgpack::Type::Array)
        pending += value_.Length;
      else if (value_.Kind == msgpack::Type::Map)
        pending += 2 * value_.Length;
    }
  }

private:
  bool next() {
    return isSound_ = isSound_ && llvm::expectedToOptional(reader_.read(value_)).value_or(false);
  }
  bool expect(msgpack::Type type) { return isSound_ = next() && value_.Kind == type; }

  msgpack::Reader reader_;
  msgpack::Object value_;
  bool isSound_ = true;
};

void readArgument(Cursor &cursor, KernelArgument &argument) {
  cursor.eachKey([&](StringRef key) {
    if (key == ".name")
      argument.name = cursor.text();
    else if (key == ".value_kind")
      argument.kind = cursor.text();
    else if (key == ".offset")
      argument.offset = cursor.number();
    else if (key == ".size")
      argument.size = cursor.number();
    else if (key == ".type_name")
      argument.typeName = cursor.text();
    else if (key == ".pointee_align")
      argument.pointeeAlignment = cursor.number();
    else
      cursor.skip();
  });
}

uint64_t *numberFor(StringRef key, KernelFacts &kernel) {
  return llvm::StringSwitch<uint64_t *>(key)
      .Case(".vgpr_count", &kernel.registers.vgprs)
      .Case(".agpr_count", &kernel.registers.agprs)
      .Case(".sgpr_count", &kernel.registers.sgprs)
      .Case(".vgpr_spill_count", &kernel.vgprSpills)
      .Case(".sgpr_spill_count", &kernel.sgprSpills)
      .Case(".group_segment_fixed_size", &kernel.ldsBytes)
      .Case(".private_segment_fixed_size", &kernel.scratchBytes)
      .Case(".kernarg_segment_size", &kernel.argumentBytes)
      .Case(".max_flat_workgroup_size", &kernel.maxWorkgroupSize)
      .Default(nullptr);
}

void readKernel(Cursor &cursor, KernelFacts &kernel) {
  cursor.eachKey([&](StringRef key) {
    if (uint64_t *field = numberFor(key, kernel))
      *field = cursor.number();
    else if (key == ".name")
      kernel.name = cursor.text();
    else if (key == ".symbol")
      kernel.symbol = cursor.text();
    else if (key == ".kind")
      kernel.kind = cursor.text();
    else if (key == ".reqd_workgroup_size")
      cursor.eachItem([&] { kernel.requiredWorkgroupSize.push_back(cursor.number()); });
    else if (key == ".wavefront_size")
      kernel.waveSize = static_cast<unsigned>(cursor.number());
    else if (key == ".uses_dynamic_stack")
      kernel.usesDynamicStack = cursor.number() != 0;
    else if (key == ".args")
      cursor.eachItem([&] { readArgument(cursor, kernel.arguments.emplace_back()); });
    else
      cursor.skip();
  });
}

} // namespace

bool readMetadata(StringRef note, Metadata &metadata) {
  Cursor cursor(note);
  return cursor.eachKey([&](StringRef key) {
    if (key == "amdhsa.target")
      metadata.target = cursor.text();
    else if (key == "amdhsa.printf")
      cursor.eachItem([&] { metadata.printfFormats.push_back(cursor.text()); });
    else if (key == "amdhsa.kernels")
      cursor.eachItem([&] { readKernel(cursor, metadata.kernels.emplace_back()); });
    else
      cursor.skip();
  });
}

} // namespace bcresolve
