//! Missing labels: a predicted domain should have a predicted member.

use ufet_core::{DomainId, LabelId, Scores};

use crate::{Missing, Reason, Verdict};

/// Each domain's members among the labels.
#[derive(Clone)]
pub(crate) struct Members(pub Vec<Vec<LabelId>>);

impl Members {
    fn of(&self, domain: DomainId) -> &[LabelId] {
        self.0.get(domain.index()).map_or(&[], Vec::as_slice)
    }

    /// The domain's most confident member, if any has a score.
    pub fn best(&self, domain: DomainId, scores: &Scores) -> Option<(LabelId, f32)> {
        let scored = self.of(domain).iter().filter_map(|&id| Some((id, scores.label(id)?)));
        scored.rev().max_by(|a, b| a.1.total_cmp(&b.1))
    }

    pub fn infer(&self, missing: Missing, scores: &Scores, types: &mut Vec<Verdict>) {
        for (domain, _) in scores.best_domains(usize::MAX, missing.domain_threshold) {
            if !types.iter().any(|kept| self.of(domain).contains(&kept.label))
                && let Some((label, score)) = self.best(domain, scores)
                && score >= missing.member_floor
            {
                let place = types.partition_point(|kept| kept.score >= score);
                types.insert(place, Verdict { label, score, reason: Reason::Missing(domain) });
            }
        }
    }
}
