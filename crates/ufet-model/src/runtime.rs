use std::fmt;
use std::num::NonZeroUsize;
use std::str::FromStr;

use tch::Kind;

use crate::{Error, Result};

/// Where a model runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Device {
    /// The first GPU if there is one, else the CPU.
    #[default]
    Auto,
    /// The CPU.
    Cpu,
    /// The GPU with this index; an error if there is none.
    Cuda(usize),
}

/// The number format of a model's matrix products.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Precision {
    /// The fastest that the device has instructions for.
    #[default]
    Auto,
    /// 32-bit floats: the reference.
    F32,
    /// 16-bit brain floats.
    Bf16,
    /// 8-bit integers, for inference on an x86 CPU with VNNI.
    Int8,
}

/// Where and how a model runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Runtime {
    /// The device.
    pub device: Device,
    /// The precision.
    pub precision: Precision,
    /// The most CPU threads that work at once; by default, one for each core.
    pub threads: Option<NonZeroUsize>,
}

/// Whether the CPU has the instructions that libtorch's bf16 and int8 products need.
fn cpu_has(precision: Precision) -> bool {
    #[cfg(target_arch = "x86_64")]
    match precision {
        Precision::Bf16 => return is_x86_feature_detected!("avx512bf16"),
        Precision::Int8 if cfg!(target_os = "linux") => {
            return is_x86_feature_detected!("avx512vnni") || is_x86_feature_detected!("avxvnni");
        }
        _ => {}
    }
    #[cfg(all(target_arch = "aarch64", target_os = "linux"))]
    if precision == Precision::Bf16 {
        return std::arch::is_aarch64_feature_detected!("bf16");
    }
    precision == Precision::F32
}

impl Runtime {
    /// The same runtime with every automatic choice made, as for typing.
    pub fn resolve(&self) -> Result<Self> {
        let device = match self.device {
            Device::Auto if self.precision != Precision::Int8 && tch::Cuda::is_available() => {
                Device::Cuda(0)
            }
            Device::Auto | Device::Cpu => Device::Cpu,
            Device::Cuda(index) if (index as i64) < tch::Cuda::device_count() => self.device,
            Device::Cuda(_) => {
                let (device, count) = (self.device, tch::Cuda::device_count());
                return Err(Error::Invalid(format!(
                    "{device} was asked for, but libtorch finds {count} CUDA GPUs; use the cpu device"
                )));
            }
        };
        let precision = match (self.precision, device) {
            (Precision::Int8, Device::Cuda(_)) => {
                return Err(Error::invalid("int8 runs on the CPU only; use bf16 on a GPU"));
            }
            // Without VNNI, the sums of byte products saturate and the results would be wrong.
            (Precision::Int8, _) if !cpu_has(Precision::Int8) => {
                return Err(Error::invalid("int8 needs Linux on an x86 processor with VNNI"));
            }
            (Precision::Auto, Device::Cuda(_)) => Precision::Bf16,
            (Precision::Auto, _) if cpu_has(Precision::Int8) => Precision::Int8,
            (Precision::Auto, _) if cpu_has(Precision::Bf16) => Precision::Bf16,
            (Precision::Auto, _) => Precision::F32,
            (given, _) => given,
        };
        Ok(Self { device, precision, threads: NonZeroUsize::new(self.thread_count()) })
    }

    /// As [`Self::resolve`], but the automatic choice is never int8.
    pub(crate) fn resolve_float(&self) -> Result<Self> {
        let mut resolved = self.resolve()?;
        if self.precision == Precision::Auto && resolved.precision == Precision::Int8 {
            let bf16 = cpu_has(Precision::Bf16);
            resolved.precision = if bf16 { Precision::Bf16 } else { Precision::F32 };
        }
        Ok(resolved)
    }

    /// The thread limit, which is never above the number of cores.
    pub fn thread_count(&self) -> usize {
        let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        self.threads.map_or(cores, |threads| threads.get().min(cores))
    }

    pub(crate) fn torch_device(&self) -> tch::Device {
        match self.device {
            Device::Cuda(index) => tch::Device::Cuda(index),
            _ => tch::Device::Cpu,
        }
    }

    pub(crate) fn kind(&self) -> Kind {
        if self.precision == Precision::Bf16 { Kind::BFloat16 } else { Kind::Float }
    }
}

impl FromStr for Device {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name.to_ascii_lowercase().as_str() {
            "auto" => Ok(Self::Auto),
            "cpu" => Ok(Self::Cpu),
            "cuda" => Ok(Self::Cuda(0)),
            other => (other.strip_prefix("cuda:").and_then(|index| index.parse::<u8>().ok()))
                .map(|index| Self::Cuda(index.into()))
                .ok_or_else(|| Error::invalid("expected auto, cpu, cuda or cuda:N")),
        }
    }
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Auto => f.write_str("auto"),
            Self::Cpu => f.write_str("cpu"),
            Self::Cuda(index) => write!(f, "cuda:{index}"),
        }
    }
}

impl FromStr for Precision {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let all = [Self::Auto, Self::F32, Self::Bf16, Self::Int8];
        let found = all.into_iter().find(|p| p.to_string().eq_ignore_ascii_case(name));
        found.ok_or_else(|| Error::invalid("expected auto, f32, bf16 or int8"))
    }
}

impl fmt::Display for Precision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}
