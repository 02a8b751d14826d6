const char mock_llvm_version[] = "\0" VERSION_TEXT;
