#![no_std]
#![feature(abi_gpu_kernel, core_intrinsics, link_llvm_intrinsics)]
#![allow(internal_features)]

unsafe extern "C" {
    #[link_name = "llvm.amdgcn.workitem.id.x"]
    safe fn work_item() -> u32;
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    core::intrinsics::abort()
}

/// An index past `count` panics.
#[unsafe(no_mangle)]
pub unsafe extern "gpu-kernel" fn k(numbers: *mut f64, count: usize) {
    let all = unsafe { core::slice::from_raw_parts_mut(numbers, count) };
    let own = &mut all[work_item() as usize];
    *own = core::intrinsics::sinf64(*own) + core::intrinsics::expf64(*own);
}
