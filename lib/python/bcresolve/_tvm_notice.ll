; Linked into the empty kernels that TVM is given, so that whoever reads their source is not misled.
module asm "; These kernels are placeholders. bcresolve's adapter has the real ones: see last_ir and last_code_object."
