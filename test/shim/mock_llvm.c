const char mock_llvm_version[] = "\0" VERSION_TEXT;

/* Puts this library on the stack, as a compiler is when it looks for a file. */
long mock_llvm_call(long (*call)(const char *, const char *), const char *action,
                    const char *path) {
  const volatile long result = call(action, path);
  return result;
}
