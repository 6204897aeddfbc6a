//! The training file as a stream of shuffled targets.

use std::path::PathBuf;

use fastrand::Rng;
use ufet_core::{DomainId, Error, Example, Examples, LabelSet, Progress, ScoreFile};
use ufet_model::Target;

use crate::{Recipe, Result};

/// The mentions that are held to shuffle. A file of no more is shuffled whole.
const SHUFFLE: usize = 200_000;

/// Mentions and another model's scores for them, line by line. Each is seen once in the whole run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Teacher {
    /// The mentions; their labels are not read.
    pub mentions: PathBuf,
    /// Their scores.
    pub scores: PathBuf,
}

pub(super) struct TrainingSet<'a> {
    recipe: &'a Recipe,
    pub mentions: usize,
    pub unlabelled: usize,
    pub unlisted: usize,
    pub taught: usize,
}

/// An example's listed labels, as a target.
pub(crate) fn target(example: Example, labels: &LabelSet) -> Target {
    let known = example.labels.iter().filter_map(|name| Some((labels.id(name)?, 1.0)));
    Target { labels: known.collect(), mention: example.mention, doubtful: Vec::new() }
}

impl<'a> TrainingSet<'a> {
    /// Reads the files through, so that a fault shows before any training.
    pub fn survey(recipe: &'a Recipe, progress: &dyn Progress) -> Result<Self> {
        let path = &recipe.train;
        let examples = Examples::open(path)?;
        if !path.is_file() {
            return Err(
                Error::file(path, "training reads its data several times; give a file").into()
            );
        }
        let mut set = Self { recipe, mentions: 0, unlabelled: 0, unlisted: 0, taught: 0 };
        for example in examples {
            let example = example?;
            let given = example.labels.iter().filter(|l| DomainId::parse(l).is_none()).count();
            let listed = target(example, &recipe.labels).labels.len();
            *(if listed > 0 { &mut set.mentions } else { &mut set.unlabelled }) += 1;
            set.unlisted += given - listed;
            progress.report("reading the training file", set.mentions as u64, 0);
        }
        if set.mentions == 0 {
            return Err(
                Error::file(path, "no mention has a label that is in the label list").into()
            );
        }
        set.taught = set.taught()?.try_fold(0, |count, target| target.map(|_| count + 1))?;
        Ok(set)
    }

    /// The training file's mentions that have a listed label.
    pub fn gold(&self) -> Result<impl Iterator<Item = Result<Target>> + use<'a>> {
        let labels = &self.recipe.labels;
        let targets =
            Examples::open(&self.recipe.train)?.map(|example| Ok(target(example?, labels)));
        Ok(targets
            .filter(|target: &Result<Target>| !target.as_ref().is_ok_and(|t| t.labels.is_empty())))
    }

    fn taught(&self) -> Result<Box<dyn Iterator<Item = Result<Target>> + 'a>> {
        let Some(teacher) = &self.recipe.teacher else { return Ok(Box::new(std::iter::empty())) };
        let mut examples = Examples::open(&teacher.mentions)?;
        let mut rows = ScoreFile::open(&teacher.scores, &self.recipe.labels, 0)?;
        let mut next = move || match (examples.next().transpose()?, rows.next().transpose()?) {
            (None, None) => Ok(None),
            (Some(Example { id, mention, .. }), Some((named, scores)))
                if named.as_ref().is_none_or(|named| *named == id) =>
            {
                Ok(Some(Target { mention, labels: scores.best_labels(200, 0.0), doubtful: vec![] }))
            }
            _ => Err(Error::file(&teacher.scores, "its rows are not those of the mentions").into()),
        };
        Ok(Box::new(std::iter::from_fn(move || next().transpose())))
    }

    /// The targets in one of `epochs` epochs.
    pub fn epoch_size(&self, epoch: usize, epochs: usize) -> usize {
        self.mentions + (epoch..self.taught).step_by(epochs).len()
    }

    /// Every gold mention and this epoch's share of the teacher's, in an order that the seed fixes.
    pub fn epoch(
        &self,
        epoch: usize,
        epochs: usize,
    ) -> Result<impl Iterator<Item = Result<Target>>> {
        let mut rng = Rng::with_seed(
            self.recipe.training.seed.wrapping_mul(10_007).wrapping_add(epoch as u64),
        );
        let mut source = self.gold()?.chain(self.taught()?.skip(epoch).step_by(epochs)).fuse();
        let mut held = Vec::new();
        Ok(std::iter::from_fn(move || {
            held.extend(source.by_ref().take(SHUFFLE - held.len()));
            (!held.is_empty()).then(|| held.swap_remove(rng.usize(..held.len())))
        }))
    }
}
