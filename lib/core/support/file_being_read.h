// LLVM's reader can crash or hang on damaged bitcode. A note tells whoever reports that which file
// was at fault.
#pragma once

#include <bcresolve/error_code.h>
#include <llvm/Support/PrettyStackTrace.h>

#include <string>

namespace bcresolve {

/// Lives while LLVM works on a file's bytes. It appears in the host LLVM's stack dump.
class FileBeingRead final : llvm::PrettyStackTraceEntry {
public:
  /// `code` is that of an error that the file causes.
  FileBeingRead(const std::string &file, size_t size,
                bcr_error_code code = BCR_ERROR_DAMAGED_LIBRARY);
  ~FileBeingRead() override;

  /// This thread's innermost note, or null.
  static const FileBeingRead *current();

  /// For messages: control characters are spelt out.
  const std::string &file() const { return file_; }
  size_t size() const { return size_; }
  /// Tells it from an earlier one in the same place.
  unsigned serialNumber() const { return serialNumber_; }
  bcr_error_code code() const { return code_; }

private:
  void print(llvm::raw_ostream &stream) const override;

  const std::string file_;
  const size_t size_;
  const bcr_error_code code_;
  const unsigned serialNumber_;
  const FileBeingRead *const outer_;
};

} // namespace bcresolve
