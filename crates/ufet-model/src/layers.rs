//! The layers that hold weights, in libtorch's form.

use tch::{Device, Kind, Tensor};

use crate::Result;

/// The part that a tensor plays, which decides whether and how fast it is trained.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// Of an encoder's linear layer.
    Product,
    /// Of a normalisation.
    Norm,
}

/// Visits each tensor with its saved name.
pub(crate) type Visitor<'a> = dyn FnMut(String, Role, &mut Tensor) -> Result<()> + 'a;

pub(crate) struct Linear {
    /// Outputs by inputs.
    pub weight: Tensor,
    pub bias: Option<Tensor>,
    /// A low-rank change to the weight: the second times the first.
    pub adapter: Option<(Tensor, Tensor)>,
}

impl Linear {
    pub fn new(weight: Tensor, bias: Option<Tensor>) -> Self {
        Self { weight, bias, adapter: None }
    }

    /// One layer whose outputs are those of `parts`, side by side.
    pub fn joined(parts: &[Self]) -> Result<Self> {
        let weights: Vec<_> = parts.iter().map(|part| &part.weight).collect();
        let biases: Option<Vec<_>> = parts.iter().map(|part| part.bias.as_ref()).collect();
        let bias = biases.map(|biases| Tensor::f_cat(&biases, 0)).transpose()?;
        Ok(Self::new(Tensor::f_cat(&weights, 0)?, bias))
    }

    /// Some rows of the weight, with the adapter's change in them.
    pub fn merged_rows(&self, start: i64, count: i64) -> Result<Tensor> {
        let rows = self.weight.f_narrow(0, start, count)?;
        match &self.adapter {
            Some((down, up)) => Ok(rows.f_addmm(&up.f_narrow(0, start, count)?, down)?),
            None => Ok(rows),
        }
    }

    /// The same function with no adapter.
    pub fn merged(self) -> Result<Self> {
        Ok(Self::new(self.merged_rows(0, self.weight.size2()?.0)?, self.bias))
    }

    pub fn to(mut self, device: Device, kind: Kind) -> Result<Self> {
        self.visit("", &mut |_, _, tensor| {
            *tensor = tensor.f_to_device_(device, kind, false, false)?;
            Ok(())
        })?;
        Ok(self)
    }

    pub fn visit(&mut self, name: &str, visitor: &mut Visitor) -> Result<()> {
        visit_pair(name, Role::Product, &mut self.weight, &mut self.bias, visitor)
    }

    pub fn forward(&self, input: &Tensor) -> Result<Tensor> {
        let input = input.f_to_kind(self.weight.f_kind()?)?;
        let mut output = input.f_linear(&self.weight, self.bias.as_ref())?;
        match &self.adapter {
            Some((down, up)) => Ok(output.f_addmm_(&input.f_mm(&down.f_tr()?)?, &up.f_tr()?)?),
            None => Ok(output),
        }
    }
}

/// LayerNorm, always in f32.
pub(crate) struct Norm {
    pub weight: Tensor,
    pub bias: Option<Tensor>,
    pub eps: f64,
}

impl Norm {
    pub fn to(mut self, device: Device) -> Result<Self> {
        self.visit("", &mut |_, _, tensor| {
            *tensor = tensor.f_to_device(device)?;
            Ok(())
        })?;
        Ok(self)
    }

    pub fn visit(&mut self, name: &str, visitor: &mut Visitor) -> Result<()> {
        visit_pair(name, Role::Norm, &mut self.weight, &mut self.bias, visitor)
    }

    pub fn forward(&self, input: &Tensor) -> Result<Tensor> {
        let (weight, bias) = (Some(&self.weight), self.bias.as_ref());
        Ok(input.f_layer_norm(self.weight.size(), weight, bias, self.eps, false)?)
    }
}

fn visit_pair(
    name: &str,
    role: Role,
    weight: &mut Tensor,
    bias: &mut Option<Tensor>,
    visitor: &mut Visitor,
) -> Result<()> {
    visitor(format!("{name}.weight"), role, weight)?;
    bias.as_mut().map_or(Ok(()), |bias| visitor(format!("{name}.bias"), role, bias))
}

/// A tensor's values, row by row.
pub(crate) fn values(tensor: &Tensor) -> Result<Vec<f32>> {
    let mut values = vec![0.0; tensor.numel()];
    tensor.f_to_kind(Kind::Float)?.f_copy_data(&mut values, tensor.numel())?;
    Ok(values)
}

/// A matrix's rows.
pub(crate) fn rows(matrix: &Tensor) -> Result<Vec<Vec<f32>>> {
    Ok(values(matrix)?.chunks(matrix.size2()?.1 as usize).map(<[f32]>::to_vec).collect())
}

/// The place of the largest value.
pub(crate) fn largest(values: impl IntoIterator<Item = f32>) -> usize {
    values.into_iter().enumerate().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |best| best.0)
}

/// A matrix with its rows at unit length.
pub(crate) fn unit_rows(matrix: &Tensor) -> Result<Tensor> {
    Ok(matrix.f_div(&matrix.f_norm_scalaropt_dim(2, [1], true)?.f_clamp_min(1e-12)?)?)
}

/// Whole numbers as a tensor on `device`.
pub(crate) fn indices(values: impl IntoIterator<Item = usize>, device: Device) -> Result<Tensor> {
    let values: Vec<i64> = values.into_iter().map(|value| value as i64).collect();
    Ok(Tensor::f_from_slice(&values)?.f_to_device(device)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn running_out_of_memory_is_an_error() {
        // The output would be larger than any address space.
        let tall = Tensor::ones([1, 1], (Kind::Float, Device::Cpu)).expand([1 << 29, 1], false);
        let fault = Linear::new(tall.shallow_clone(), None).forward(&tall).unwrap_err().to_string();
        assert!(fault.starts_with("libtorch: ") && fault.contains("allocate"), "{fault}");
    }
}
