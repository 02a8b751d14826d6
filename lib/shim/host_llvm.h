/* Which LLVM will read the libraries. */
#pragma once

/* The major version of the LLVM that the process carries; 0 if it has none so far. Of several, the
 * one nearest on the stack counts, else the oldest. Once one is found the answer never changes. */
unsigned host_llvm_major(void);
