//! Compiles a function once for each family of vector instructions, and picks one at run time.
//!
//! What such a function calls must be `#[inline(always)]`, or it is compiled for the baseline.

macro_rules! vectorised {
    ($($function:tt)*) => {
        #[multiversion::multiversion(targets(
            "x86_64+avx512f+avx512bw+avx512dq+avx512vl+avx2+fma",
            "x86_64+avx2+fma",
        ))]
        $($function)*
    };
}

pub(crate) use vectorised;
