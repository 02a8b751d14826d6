; What no back end compiles rightly alone, in words that every LLVM from 15 on can read.
target triple = "amdgcn-amd-amdhsa"

@format = private addrspace(4) constant [7 x i8] c"%s %f\0A\00"

declare <2 x double> @llvm.exp.v2f64(<2 x double>)
declare float @llvm.pow.f32(float, float)
declare half @llvm.cos.f16(half)
declare float @llvm.tan.f32(float)
declare float @llvm.roundeven.f32(float)
declare i64 @llvm.lround.i64.f32(float)
declare float @llvm.experimental.constrained.powi.f32(float, i32, metadata, metadata)
declare double @modf(double, ptr)
declare i32 @memcmp(ptr, ptr, i64)
declare ptr @memmove(ptr, ptr, i64)
declare i32 @printf(ptr, ...)

define void @everything(ptr %p, ptr %q, <2 x double> %v, float %x, half %h, i64 %n) {
  %exp = call <2 x double> @llvm.exp.v2f64(<2 x double> %v)
  store volatile <2 x double> %exp, ptr %p
  %pow = call float @llvm.pow.f32(float %x, float %x)
  %tan = call float @llvm.tan.f32(float %pow)
  %rest = frem float %tan, %x
  %even = call float @llvm.roundeven.f32(float %rest)
  %whole = call i64 @llvm.lround.i64.f32(float %even)
  store volatile i64 %whole, ptr %p
  %cos = call half @llvm.cos.f16(half %h)
  store volatile half %cos, ptr %p
  %order = call i32 @memcmp(ptr %p, ptr %q, i64 %n)
  %real = sitofp i32 %order to double
  %fraction = call double @modf(double %real, ptr %q)
  %moved = call ptr @memmove(ptr %p, ptr %q, i64 %n)
  %printed = call i32 (ptr, ...) @printf(ptr addrspacecast (ptr addrspace(4) @format to ptr), ptr %moved, double %fraction)
  ret void
}

define amdgpu_kernel void @k.everything(ptr %p, ptr %q, <2 x double> %v, float %x, half %h, i64 %n) {
  call void @everything(ptr %p, ptr %q, <2 x double> %v, float %x, half %h, i64 %n)
  ret void
}

define void @strict(ptr %p, float %x, i32 %n) strictfp {
  %power = call float @llvm.experimental.constrained.powi.f32(float %x, i32 %n, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  store float %power, ptr %p
  ret void
}

define amdgpu_kernel void @k.strict(ptr %p, float %x, i32 %n) strictfp {
  call void @strict(ptr %p, float %x, i32 %n) strictfp
  ret void
}
