/* What the loaded objects, and the calls that led to a hook, say about the program. */
#pragma once

/* The major version of the LLVM that the process carries; 0 if it has none so far. Of several, the
 * one nearest on the stack counts, else the oldest. Once one is found the answer never changes. */
unsigned host_llvm_major(void);

enum caller {
  /* The program's own use of libbcresolve, or one of LLVM's tools for copying files. */
  CALLER_NEEDS_TRUTH,
  /* Code of a file that carries an LLVM is on the stack. */
  CALLER_COMPILER,
  CALLER_OTHER
};

enum caller find_caller(void);
