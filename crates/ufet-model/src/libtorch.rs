/// The libtorch that this program is linked to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Libtorch {
    /// The version that the bindings were made for.
    pub version: &'static str,
    /// Where it was when the program was built.
    pub folder: &'static str,
    /// Whether it is a CUDA build.
    pub cuda: bool,
    /// The GPUs that it finds.
    pub gpus: usize,
}

impl Libtorch {
    /// Asks it.
    pub fn linked() -> Self {
        Self {
            version: "2.11.0",
            folder: option_env!("UFET_LIBTORCH").unwrap_or_default(),
            cuda: tch::utils::has_cudart(),
            gpus: tch::Cuda::device_count() as usize,
        }
    }
}
