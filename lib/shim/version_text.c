#include "shim/version_text.h"

/* What follows `label`, if the text up to `end` starts with it; else NULL. Not by memcmp, which a
 * sanitizer's runtime would check. */
static const char *after(const char *text, const char *end, const char *label) {
  for (; *label; ++label, ++text)
    if (text == end || *text != *label)
      return NULL;
  return text;
}

unsigned major_after(const char *text, const char *end, const char *label) {
  text = after(text, end, label);
  if (!text)
    return 0;
  unsigned major = 0;
  for (; text < end && *text >= '0' && *text <= '9' && major < 100; ++text)
    major = 10 * major + (unsigned)(*text - '0');
  return text < end && *text == '.' ? major : 0;
}

/* A static LLVM exports no version, but it has one in its messages. The bitcode reader's is the
 * surest, and the others serve where that is absent. */
unsigned major_in_text(const char *start, const char *end, memmem_function *find) {
  static const char reader[] = "Reader: '";
  const size_t lead = sizeof reader - 1;
  unsigned major = 0;
  for (const char *at = start; (at = find(at, (size_t)(end - at), "LLVM", 4)); at += 4) {
    if ((size_t)(at - start) >= lead && after(at - lead, at, reader) &&
        major_after(at, end, "LLVM "))
      return major_after(at, end, "LLVM ");
    if (!major)
      major = major_after(at, end, "LLVM version ");
    if (!major && at > start && at[-1] == '\0')
      major = major_after(at, end, "LLVM");
  }
  return major;
}
