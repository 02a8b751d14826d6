; LLVM 17 knows the flag by this name, and later releases upgrade it.
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"amdgpu_code_object_version", i32 400}
