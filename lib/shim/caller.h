/* Who has called a hook, by the call stack. */
#pragma once

enum caller {
  /* The program's own use of libbcresolve, or one of LLVM's tools for copying files. */
  CALLER_NEEDS_TRUTH,
  /* Code of a file that carries an LLVM is on the stack. */
  CALLER_COMPILER,
  CALLER_OTHER
};

enum caller find_caller(void);
