//! oneDNN's int8 product on weights that were packed once, which tch does not bind.
//!
//! `_int_mm` packs the weights again on every call, which for one short sentence takes as long as
//! the product itself. These operators are reached through libtorch's stable C interface, whose
//! tensor handles are the pointers that tch holds.

use tch::Tensor;

use crate::{Error, Result};

#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
mod native {
    use std::ffi::c_char;
    use std::ptr::{null, null_mut};

    use tch::Tensor;
    use torch_sys::C_tensor;

    type Handle = *const C_tensor;

    unsafe extern "C" {
        safe fn aoti_torch_dtype_float32() -> i32;
        fn aoti_torch_call_dispatcher(
            name: *const c_char,
            overload: *const c_char,
            stack: *mut Handle,
        ) -> i32;
        fn aoti_torch_cpu__qlinear_pointwise_tensor(
            input: Handle,
            input_scale: Handle,
            input_zero: Handle,
            weight: Handle,
            weight_scales: Handle,
            weight_zeros: Handle,
            bias: *const Handle,
            output_scale: f64,
            output_zero: i64,
            output_type: *const i32,
            then: *const c_char,
            then_arguments: *const *const f64,
            then_argument_count: i64,
            then_algorithm: *const c_char,
            result: *mut *mut C_tensor,
        ) -> i32;
    }

    pub fn pack(weight: Tensor) -> Option<Tensor> {
        // The call takes over its arguments, and leaves its result in their place.
        let mut stack = [std::mem::ManuallyDrop::new(weight).as_ptr(), null()];
        // SAFETY: the stack matches the schema `(Tensor, int[]?) -> Tensor`, and the result is ours.
        unsafe {
            let name = c"onednn::qlinear_prepack".as_ptr();
            let status = aoti_torch_call_dispatcher(name, c"".as_ptr(), stack.as_mut_ptr());
            (status == 0).then(|| Tensor::from_ptr(stack[0].cast_mut()))
        }
    }

    pub fn multiply(operands: [&Tensor; 6]) -> Option<Tensor> {
        let [input, one, zero, weight, scales, bias] = operands.map(Tensor::as_ptr);
        let (kind, mut result) = (aoti_torch_dtype_float32(), null_mut());
        // SAFETY: the handles are borrowed for the call, the types are the header's, and the result
        // is ours.
        unsafe {
            let status = aoti_torch_cpu__qlinear_pointwise_tensor(
                input,
                one,
                zero,
                weight,
                scales,
                zero,
                &bias,
                1.0,
                0,
                &kind,
                c"none".as_ptr(),
                null(),
                0,
                c"".as_ptr(),
                &mut result,
            );
            (status == 0).then(|| Tensor::from_ptr(result))
        }
    }
}

#[cfg(not(all(target_arch = "x86_64", target_os = "linux")))]
mod native {
    use tch::Tensor;

    pub fn pack(_: Tensor) -> Option<Tensor> {
        None
    }

    pub fn multiply(_: [&Tensor; 6]) -> Option<Tensor> {
        None
    }
}

/// Signed weights, outputs by inputs, with a scale and a bias for each output.
pub(super) struct Packed {
    weight: Tensor,
    scales: Tensor,
    bias: Tensor,
    one: Tensor,
    zero: Tensor,
}

fn failed() -> Error {
    Error::Torch("an int8 product failed, perhaps for lack of memory".into())
}

impl Packed {
    pub fn new(weight: Tensor, scales: &[f32], bias: &[f32]) -> Result<Self> {
        Ok(Self {
            weight: native::pack(weight).ok_or_else(failed)?,
            scales: Tensor::f_from_slice(scales)?,
            bias: Tensor::f_from_slice(bias)?,
            one: Tensor::f_from_slice(&[1.0_f32])?,
            zero: Tensor::f_from_slice(&[0_i64])?,
        })
    }

    /// The layer applied to rows of unsigned bytes, in f32.
    pub fn multiply(&self, input: &Tensor) -> Result<Tensor> {
        let Self { weight, scales, bias, one, zero } = self;
        native::multiply([input, one, zero, weight, scales, bias]).ok_or_else(failed)
    }
}
