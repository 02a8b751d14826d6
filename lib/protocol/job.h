// What the driver is asked for.
#pragma once

#include "support/options.h"

#include <map>
#include <memory>

namespace bcresolve {

struct SourceOptions {
  Language language = Language::Hip;
  /// Where the file is. Empty for source in memory, which can read only the include folders.
  std::string folder = {};
  std::vector<std::string> includeFolders = {};
  /// As after -D.
  std::vector<std::string> defines = {};
  std::string standard = {};
  /// Their text, by name.
  std::map<std::string, std::string> headers = {};
  /// C++ names whose symbols are wanted.
  std::vector<std::string> names = {};
};

struct Input {
  /// For messages.
  std::string name;
  /// Shared, since a job is copied more often than a large module should be.
  std::shared_ptr<const std::string> contents;
  /// The real path of the file that it was read from, if any, which no output may replace.
  std::string path = {};
  /// The name of the archive that it is a member of, if any.
  std::string archive = {};
  /// Null unless it is HIP or OpenCL source.
  std::shared_ptr<const SourceOptions> source = {};

  static Input of(std::string name, std::string contents) {
    return {std::move(name), std::make_shared<const std::string>(std::move(contents))};
  }
};

/// The first four are those of bcr_product. The last is the plan alone, with a path for each file.
enum class Product { Bitcode, IrText, CodeObject, Assembly, FileList };

struct Job {
  Product product = Product::CodeObject;
  /// Source, LLVM IR, offload bundles of it or, for a code object, relocatable objects. All are
  /// linked.
  std::vector<Input> inputs = {};
  /// LLVM IR or archives of it. Only what the inputs reach is linked.
  std::vector<Input> libraries = {};
  /// None means the inputs' own, else the machine's. Several give an offload bundle.
  std::vector<std::string> targets = {};
  unsigned optimisationLevel = 3;
  /// Unset means as the options say.
  std::optional<bool> quick = std::nullopt;

  bool generatesCode() const {
    return product == Product::CodeObject || product == Product::Assembly;
  }
};

} // namespace bcresolve
