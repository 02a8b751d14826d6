; The kernel that `verify` links, compiles and runs. test_item.h describes %item.
target triple = "amdgcn-amd-amdhsa"

%item = type { double, double, float, float, [3 x double], [3 x float], [6 x i32], i32 }

declare double @__ocml_sin_f64(double)
declare double @__ocml_pow_f64(double, double)
declare double @__ocml_erf_f64(double)
declare float @__ocml_sin_f32(float)
declare float @__ocml_pow_f32(float, float)
declare float @__ocml_erf_f32(float)
declare i64 @__ockl_get_global_id(i32)
declare i64 @__ockl_get_local_id(i32)
declare i64 @__ockl_get_group_id(i32)
declare i64 @__ockl_get_local_size(i32)
declare i64 @__ockl_get_num_groups(i32)
declare i64 @__ockl_get_global_size(i32)
declare i32 @__ockl_wfred_add_i32(i32) convergent
declare i32 @llvm.amdgcn.workgroup.id.x()
declare i32 @llvm.amdgcn.workitem.id.x()

; The index comes from the hardware registers and TEST_GROUP_SIZE, never from ockl: ids that are
; wrong must show as wrong values, not as writes outside the buffer.
define internal ptr addrspace(1) @own_item(ptr addrspace(1) %items) alwaysinline {
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %local = call i32 @llvm.amdgcn.workitem.id.x()
  %first = mul i32 %group, 128
  %index = add i32 %first, %local
  %item = getelementptr %item, ptr addrspace(1) %items, i32 %index
  ret ptr addrspace(1) %item
}

define internal void @store_maths(ptr addrspace(1) %item) alwaysinline {
  %y64.at = getelementptr %item, ptr addrspace(1) %item, i32 0, i32 1
  %x32.at = getelementptr %item, ptr addrspace(1) %item, i32 0, i32 2
  %y32.at = getelementptr %item, ptr addrspace(1) %item, i32 0, i32 3
  %x64 = load double, ptr addrspace(1) %item
  %y64 = load double, ptr addrspace(1) %y64.at
  %x32 = load float, ptr addrspace(1) %x32.at
  %y32 = load float, ptr addrspace(1) %y32.at

  %sin64 = call double @__ocml_sin_f64(double %x64)
  %pow64 = call double @__ocml_pow_f64(double %x64, double %y64)
  %erf64 = call double @__ocml_erf_f64(double %x64)
  %f64.0 = insertvalue [3 x double] poison, double %sin64, 0
  %f64.1 = insertvalue [3 x double] %f64.0, double %pow64, 1
  %f64.2 = insertvalue [3 x double] %f64.1, double %erf64, 2
  %f64.at = getelementptr %item, ptr addrspace(1) %item, i32 0, i32 4
  store [3 x double] %f64.2, ptr addrspace(1) %f64.at

  %sin32 = call float @__ocml_sin_f32(float %x32)
  %pow32 = call float @__ocml_pow_f32(float %x32, float %y32)
  %erf32 = call float @__ocml_erf_f32(float %x32)
  %f32.0 = insertvalue [3 x float] poison, float %sin32, 0
  %f32.1 = insertvalue [3 x float] %f32.0, float %pow32, 1
  %f32.2 = insertvalue [3 x float] %f32.1, float %erf32, 2
  %f32.at = getelementptr %item, ptr addrspace(1) %item, i32 0, i32 5
  store [3 x float] %f32.2, ptr addrspace(1) %f32.at
  ret void
}

define internal void @store_id(ptr addrspace(1) %item, i32 %slot, i64 %value) alwaysinline {
  %at = getelementptr %item, ptr addrspace(1) %item, i32 0, i32 6, i32 %slot
  %narrow = trunc i64 %value to i32
  store i32 %narrow, ptr addrspace(1) %at
  ret void
}

define internal void @store_ids(ptr addrspace(1) %item) alwaysinline {
  %global_id = call i64 @__ockl_get_global_id(i32 0)
  %local_id = call i64 @__ockl_get_local_id(i32 0)
  %group_id = call i64 @__ockl_get_group_id(i32 0)
  %local_size = call i64 @__ockl_get_local_size(i32 0)
  %group_count = call i64 @__ockl_get_num_groups(i32 0)
  %global_size = call i64 @__ockl_get_global_size(i32 0)
  call void @store_id(ptr addrspace(1) %item, i32 0, i64 %global_id)
  call void @store_id(ptr addrspace(1) %item, i32 1, i64 %local_id)
  call void @store_id(ptr addrspace(1) %item, i32 2, i64 %group_id)
  call void @store_id(ptr addrspace(1) %item, i32 3, i64 %local_size)
  call void @store_id(ptr addrspace(1) %item, i32 4, i64 %group_count)
  call void @store_id(ptr addrspace(1) %item, i32 5, i64 %global_size)
  ret void
}

; For the host, which runs one work-item at a time and so cannot reduce over a wave.
define amdgpu_kernel void @bcresolve_test_lanes(ptr addrspace(1) %items) {
  %item = call ptr addrspace(1) @own_item(ptr addrspace(1) %items)
  call void @store_maths(ptr addrspace(1) %item)
  call void @store_ids(ptr addrspace(1) %item)
  ret void
}

define amdgpu_kernel void @bcresolve_test(ptr addrspace(1) %items) convergent {
  %item = call ptr addrspace(1) @own_item(ptr addrspace(1) %items)
  call void @store_maths(ptr addrspace(1) %item)
  call void @store_ids(ptr addrspace(1) %item)
  %local = call i32 @llvm.amdgcn.workitem.id.x()
  %term = add i32 %local, 1
  %sum = call i32 @__ockl_wfred_add_i32(i32 %term)
  %sum.at = getelementptr %item, ptr addrspace(1) %item, i32 0, i32 7
  store i32 %sum, ptr addrspace(1) %sum.at
  ret void
}
