module attributes {gpu.container_module} {
  gpu.module @kernels [#rocdl.target<chip = "gfx90a">] {
    llvm.func @__ocml_sin_f32(f32) -> f32
    llvm.func @k(%p: !llvm.ptr<1>) attributes {gpu.kernel, rocdl.kernel} {
      %v = llvm.load %p : !llvm.ptr<1> -> f32
      %r = llvm.call @__ocml_sin_f32(%v) : (f32) -> f32
      llvm.store %r, %p : f32, !llvm.ptr<1>
      llvm.return
    }
  }
}
