use tch::{Kind, Tensor};
use ufet_core::LabelId;

use crate::Result;
use crate::layers::indices;

/// Keeps each prototype the same weighted sum of its neighbours as its label vector is.
pub(super) struct Lle {
    pub neighbours: Vec<Vec<(LabelId, f32)>>,
    pub strength: f32,
}

impl Lle {
    /// The summed squared residual, estimated from a share of the labels that turns with `step`.
    pub fn penalty(&self, prototypes: &Tensor, step: usize) -> Result<Tensor> {
        const SHARES: usize = 8;
        let (mut owners, mut rows, mut weights) = (Vec::new(), Vec::new(), Vec::new());
        let share = self.neighbours.iter().enumerate().skip(step % SHARES).step_by(SHARES);
        for (owner, (label, neighbours)) in share.filter(|(_, n)| !n.is_empty()).enumerate() {
            let terms = neighbours.iter().map(|&(id, weight)| (id.index(), -weight));
            for (row, weight) in terms.chain([(label, 1.0)]) {
                owners.push(owner);
                rows.push(row);
                weights.push(weight);
            }
        }
        let device = prototypes.device();
        let weights = Tensor::f_from_slice(&weights)?.f_unsqueeze(1)?.f_to_device(device)?;
        let terms = prototypes.f_index_select(0, &indices(rows, device)?)?.f_mul(&weights)?;
        let residuals = terms.f_zeros_like()?.f_index_add(0, &indices(owners, device)?, &terms)?;
        let scale = f64::from(self.strength) * SHARES as f64;
        Ok(residuals.f_square()?.f_sum(Kind::Float)?.f_mul_scalar(scale)?)
    }
}
