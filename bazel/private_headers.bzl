"""The flag that finds lib/core's headers. With `includes`, dependents would see them too."""

PRIVATE_HEADERS = "-iquote{}/lib/core".format(Label("//:llvm").workspace_root or ".")
