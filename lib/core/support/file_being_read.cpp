#include "support/file_being_read.h"

#include "support/text.h"

#include <llvm/Support/raw_ostream.h>

#include <atomic>

namespace bcresolve {
namespace {

// Atomic because signal handlers read it.
thread_local std::atomic<const FileBeingRead *> innermost;
thread_local unsigned filesRead;

} // namespace

FileBeingRead::FileBeingRead(const std::string &file, size_t size, bcr_error_code code)
    : file_(escapeControls(file)), size_(size), code_(code), serialNumber_(++filesRead),
      outer_(innermost) {
  innermost = this;
}

FileBeingRead::~FileBeingRead() {
  innermost = outer_;
}

const FileBeingRead *FileBeingRead::current() {
  return innermost;
}

void FileBeingRead::print(llvm::raw_ostream &stream) const {
  stream << "libbcresolve is reading " << file_ << ", which may be damaged\n";
}

} // namespace bcresolve
