; The kernel that `verify` links, compiles and runs. test_item.h describes %item and the grid.
target triple = "amdgcn-amd-amdhsa"

%item = type {
  [4 x double], [5 x float], i32, [5 x double], [6 x float], [3 x [6 x i32]], i32, i32, i32, i32
}

@exchange = internal addrspace(3) global [128 x i32] poison

declare double @__ocml_sin_f64(double)
declare double @__ocml_pow_f64(double, double)
declare double @__ocml_erf_f64(double)
declare double @__ocml_exp_f64(double)
declare float @__ocml_sin_f32(float)
declare float @__ocml_pow_f32(float, float)
declare float @__ocml_erf_f32(float)
declare float @__ocml_exp_f32(float)
declare i64 @__ockl_get_global_id(i32)
declare i64 @__ockl_get_local_id(i32)
declare i64 @__ockl_get_group_id(i32)
declare i64 @__ockl_get_local_size(i32)
declare i64 @__ockl_get_num_groups(i32)
declare i64 @__ockl_get_global_size(i32)
declare i32 @__ockl_wfred_add_i32(i32) convergent
declare i32 @llvm.amdgcn.workgroup.id.x()
declare i32 @llvm.amdgcn.workgroup.id.y()
declare i32 @llvm.amdgcn.workgroup.id.z()
declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.amdgcn.workitem.id.y()
declare i32 @llvm.amdgcn.workitem.id.z()
declare void @llvm.amdgcn.s.barrier()

define internal i32 @flatten(i32 %x, i32 %y, i32 %z, i32 %width, i32 %height) alwaysinline {
  %planes = mul i32 %z, %height
  %row = add i32 %planes, %y
  %rows = mul i32 %row, %width
  %flat = add i32 %rows, %x
  ret i32 %flat
}

; Places come from the hardware registers and the known grid, never from ockl: ids that are wrong
; must show as wrong values, not as writes outside the buffer.
define internal i32 @place_in_group() alwaysinline {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %z = call i32 @llvm.amdgcn.workitem.id.z()
  %place = call i32 @flatten(i32 %x, i32 %y, i32 %z, i32 16, i32 4)
  ret i32 %place
}

define internal i32 @place_in_grid() alwaysinline {
  %x = call i32 @llvm.amdgcn.workgroup.id.x()
  %y = call i32 @llvm.amdgcn.workgroup.id.y()
  %z = call i32 @llvm.amdgcn.workgroup.id.z()
  %group = call i32 @flatten(i32 %x, i32 %y, i32 %z, i32 3, i32 2)
  %first = mul i32 %group, 128
  %local = call i32 @place_in_group()
  %place = add i32 %first, %local
  ret i32 %place
}

define internal void @store_maths_f64(ptr addrspace(1) %item) alwaysinline {
  %inputs.at = getelementptr %item, ptr addrspace(1) %item, i32 0, i32 0
  %inputs = load [4 x double], ptr addrspace(1) %inputs.at
  %x = extractvalue [4 x double] %inputs, 0
  %y = extractvalue [4 x double] %inputs, 1
  %exponent = extractvalue [4 x double] %inputs, 2
  %small = extractvalue [4 x double] %inputs, 3
  %sin = call double @__ocml_sin_f64(double %x)
  %pow = call double @__ocml_pow_f64(double %x, double %y)
  %erf = call double @__ocml_erf_f64(double %x)
  %exp = call double @__ocml_exp_f64(double %exponent)
  %shrunk = fmul double %small, 0.0625
  %outputs.0 = insertvalue [5 x double] poison, double %sin, 0
  %outputs.1 = insertvalue [5 x double] %outputs.0, double %pow, 1
  %outputs.2 = insertvalue [5 x double] %outputs.1, double %erf, 2
  %outputs.3 = insertvalue [5 x double] %outputs.2, double %exp, 3
  %outputs.4 = insertvalue [5 x double] %outputs.3, double %shrunk, 4
  %outputs.at = getelementptr %item, ptr addrspace(1) %item, i32 0, i32 3
  store [5 x double] %outputs.4, ptr addrspace(1) %outputs.at
  ret void
}

define internal void @store_maths_f32(ptr addrspace(1) %item) alwaysinline {
  %inputs.at = getelementptr %item, ptr addrspace(1) %item, i32 0, i32 1
  %inputs = load [5 x float], ptr addrspace(1) %inputs.at
  %x = extractvalue [5 x float] %inputs, 0
  %y = extractvalue [5 x float] %inputs, 1
  %exponent = extractvalue [5 x float] %inputs, 2
  %small = extractvalue [5 x float] %inputs, 3
  %subnormal = extractvalue [5 x float] %inputs, 4
  %sin = call float @__ocml_sin_f32(float %x)
  %pow = call float @__ocml_pow_f32(float %x, float %y)
  %erf = call float @__ocml_erf_f32(float %x)
  %exp = call float @__ocml_exp_f32(float %exponent)
  %shrunk = fmul float %small, 0.0625
  %grown = fmul float %subnormal, 1073741824.0
  %outputs.0 = insertvalue [6 x float] poison, float %sin, 0
  %outputs.1 = insertvalue [6 x float] %outputs.0, float %pow, 1
  %outputs.2 = insertvalue [6 x float] %outputs.1, float %erf, 2
  %outputs.3 = insertvalue [6 x float] %outputs.2, float %exp, 3
  %outputs.4 = insertvalue [6 x float] %outputs.3, float %shrunk, 4
  %outputs.5 = insertvalue [6 x float] %outputs.4, float %grown, 5
  %outputs.at = getelementptr %item, ptr addrspace(1) %item, i32 0, i32 4
  store [6 x float] %outputs.5, ptr addrspace(1) %outputs.at
  ret void
}

define internal void @store_id(ptr addrspace(1) %at, i32 %slot, i64 %value) alwaysinline {
  %slot.at = getelementptr i32, ptr addrspace(1) %at, i32 %slot
  %narrow = trunc i64 %value to i32
  store i32 %narrow, ptr addrspace(1) %slot.at
  ret void
}

define internal void @store_ids(ptr addrspace(1) %item, i32 %dimension) alwaysinline {
  %at = getelementptr %item, ptr addrspace(1) %item, i32 0, i32 5, i32 %dimension
  %global_id = call i64 @__ockl_get_global_id(i32 %dimension)
  %local_id = call i64 @__ockl_get_local_id(i32 %dimension)
  %group_id = call i64 @__ockl_get_group_id(i32 %dimension)
  %local_size = call i64 @__ockl_get_local_size(i32 %dimension)
  %num_groups = call i64 @__ockl_get_num_groups(i32 %dimension)
  %global_size = call i64 @__ockl_get_global_size(i32 %dimension)
  call void @store_id(ptr addrspace(1) %at, i32 0, i64 %global_id)
  call void @store_id(ptr addrspace(1) %at, i32 1, i64 %local_id)
  call void @store_id(ptr addrspace(1) %at, i32 2, i64 %group_id)
  call void @store_id(ptr addrspace(1) %at, i32 3, i64 %local_size)
  call void @store_id(ptr addrspace(1) %at, i32 4, i64 %num_groups)
  call void @store_id(ptr addrspace(1) %at, i32 5, i64 %global_size)
  ret void
}

; Volatile, so that the array stays in scratch memory and does not move to registers or LDS.
define internal i32 @through_scratch(i32 %seed) alwaysinline {
entry:
  %words = alloca [16 x i32], addrspace(5)
  br label %fill
fill:
  %n = phi i32 [ 0, %entry ], [ %next, %fill ]
  %word = add i32 %seed, %n
  %word.at = getelementptr i32, ptr addrspace(5) %words, i32 %n
  store volatile i32 %word, ptr addrspace(5) %word.at
  %next = add i32 %n, 1
  %is_full = icmp eq i32 %next, 16
  br i1 %is_full, label %read, label %fill
read:
  %chosen = and i32 %seed, 15
  %chosen.at = getelementptr i32, ptr addrspace(5) %words, i32 %chosen
  %result = load volatile i32, ptr addrspace(5) %chosen.at
  ret i32 %result
}

; What a work-item can do by itself.
define internal ptr addrspace(1) @work_alone(ptr addrspace(1) %items) alwaysinline {
  %place = call i32 @place_in_grid()
  %item = getelementptr %item, ptr addrspace(1) %items, i32 %place
  call void @store_ids(ptr addrspace(1) %item, i32 0)
  call void @store_ids(ptr addrspace(1) %item, i32 1)
  call void @store_ids(ptr addrspace(1) %item, i32 2)
  %seed.at = getelementptr %item, ptr addrspace(1) %item, i32 0, i32 2
  %seed = load i32, ptr addrspace(1) %seed.at
  %word = call i32 @through_scratch(i32 %seed)
  %word.at = getelementptr %item, ptr addrspace(1) %item, i32 0, i32 6
  store i32 %word, ptr addrspace(1) %word.at
  %does_maths = icmp ult i32 %place, 384
  br i1 %does_maths, label %maths, label %done
maths:
  call void @store_maths_f64(ptr addrspace(1) %item)
  call void @store_maths_f32(ptr addrspace(1) %item)
  br label %done
done:
  ret ptr addrspace(1) %item
}

define amdgpu_kernel void @bcresolve_test(ptr addrspace(1) %items) convergent {
  %item = call ptr addrspace(1) @work_alone(ptr addrspace(1) %items)
  %place = call i32 @place_in_group()

  ; The other end of the group is in another wave, whatever the wave size.
  %seed.at = getelementptr %item, ptr addrspace(1) %item, i32 0, i32 2
  %seed = load i32, ptr addrspace(1) %seed.at
  %own.at = getelementptr i32, ptr addrspace(3) @exchange, i32 %place
  store i32 %seed, ptr addrspace(3) %own.at
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %opposite = sub i32 127, %place
  %opposite.at = getelementptr i32, ptr addrspace(3) @exchange, i32 %opposite
  %received = load i32, ptr addrspace(3) %opposite.at
  %received.at = getelementptr %item, ptr addrspace(1) %item, i32 0, i32 7
  store i32 %received, ptr addrspace(1) %received.at

  %term = add i32 %place, 1
  %sum = call i32 @__ockl_wfred_add_i32(i32 %term)
  %sum.at = getelementptr %item, ptr addrspace(1) %item, i32 0, i32 8
  store i32 %sum, ptr addrspace(1) %sum.at
  ret void
}
