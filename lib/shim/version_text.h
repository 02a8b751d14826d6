/* Reads LLVM's major version out of bytes that need not end in a null. Each gives 0 for none. */
#pragma once

/* N, if the text up to `end` starts with `label` and then "N.". */
unsigned major_after(const char *text, const char *end, const char *label);

unsigned major_in_text(const char *start, const char *end);
