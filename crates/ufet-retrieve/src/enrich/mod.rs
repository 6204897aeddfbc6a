//! Gathers examples for an ontology's types.
//!
//! [`from_source`] matches types to the classes of a knowledge base by label, notes the matches in
//! a [`Mapping`] that can be corrected, and adds each class's members. A [`Source`] is a SPARQL
//! [`Endpoint`] or an [`RdfFile`]. [`from_vectors`] adds the nearest words of a vector file.
//!
//! ```
//! use ufet_retrieve::Ontology;
//! use ufet_retrieve::enrich::{self, Mapping, RdfFile};
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("kb.ttl");
//! std::fs::write(&path, "<http://kb.example/Lake_Bled> a <http://kb.example/Lake> .")?;
//! let mut ontology = Ontology::new(["LOC.Lake"])?;
//! enrich::from_source(&mut ontology, &RdfFile::new(&path)?, &mut Mapping::default(), 50, &())?;
//! assert_eq!(ontology.examples(ontology.labels().id("LOC.Lake").unwrap()), ["Lake Bled"]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod endpoint;
mod mapping;
mod queries;
mod rdf;
mod words;

use ufet_core::{Class, LabelId, Progress};

pub use self::endpoint::Endpoint;
pub use self::mapping::Mapping;
pub use self::queries::Schema;
pub use self::rdf::RdfFile;
pub use self::words::from_vectors;
use crate::{Ontology, Result};

/// A source's answer to one question.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Answer {
    /// What was found, best first.
    pub values: Vec<String>,
    /// Why there may be more, if the source gave up part of the way.
    pub incomplete: Option<String>,
}

/// A knowledge base.
pub trait Source {
    /// What a [`Mapping`] calls it.
    fn name(&self) -> String;

    /// For each list of labels, in lower case, the IRIs of the classes that bear one and have members.
    fn classes(&self, labels: &[Vec<String>], progress: &dyn Progress) -> Result<Vec<Answer>>;

    /// For each class, the English names of up to `limit` members.
    fn members(
        &self,
        classes: &[&str],
        limit: usize,
        progress: &dyn Progress,
    ) -> Result<Vec<Answer>>;
}

/// What came of enriching from one source.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Report {
    /// The examples that are new.
    pub added: usize,
    /// The types that the source has nothing for.
    pub unmatched: Vec<String>,
    /// The types whose answers were cut short, each with the cause. A rerun asks again.
    pub incomplete: Vec<String>,
}

/// What knowledge bases may call a type.
fn labels(ontology: &Ontology, id: LabelId) -> Vec<String> {
    let own = ontology.labels().words(id);
    let general: &[&str] = match Class::named(ontology.labels().name(id)) {
        Some(Class::Person) => &["human"],
        Some(Class::Place) => &["place"],
        _ => &[],
    };
    let mut labels = Vec::from_iter(general.iter().map(|word| word.to_string()));
    labels.extend([own.replace("ization", "isation"), own]);
    labels.sort();
    labels.dedup();
    labels
}

/// Adds up to `limit` members of each class that `mapping` gives a type for this source.
/// The types that it does not list are matched by label first, and added to it.
pub fn from_source(
    ontology: &mut Ontology,
    source: &dyn Source,
    mapping: &mut Mapping,
    limit: usize,
    progress: &dyn Progress,
) -> Result<Report> {
    let (name, types, mut report) = (source.name(), ontology.labels().clone(), Report::default());
    let mut note = |id: LabelId, answer: &Answer| {
        report
            .incomplete
            .extend(answer.incomplete.iter().map(|why| format!("{} ({why})", types.name(id))));
    };
    let open =
        Vec::from_iter(types.ids().filter(|&id| mapping.classes(&name, types.name(id)).is_none()));
    let wanted = Vec::from_iter(open.iter().map(|&id| labels(ontology, id)));
    for (&id, answer) in open.iter().zip(source.classes(&wanted, progress)?) {
        note(id, &answer);
        if answer.incomplete.is_none() {
            mapping.add(&name, types.name(id), answer.values.first().map_or("", |best| best));
        }
    }

    let classes = |id| mapping.classes(&name, types.name(id)).unwrap_or_default();
    let (ids, iris): (Vec<_>, Vec<_>) =
        types.ids().flat_map(|id| classes(id).iter().map(move |class| (id, &**class))).unzip();
    let mut matched = vec![false; types.len()];
    for (id, answer) in ids.into_iter().zip(source.members(&iris, limit, progress)?) {
        note(id, &answer);
        for member in answer.values.iter().filter(|member| member.len() <= Ontology::MAX_EXAMPLE) {
            // "Mercury (planet)" is written "Mercury" in running text.
            let bare = member.strip_suffix(')').and_then(|rest| rest.rsplit_once(" ("));
            report.added +=
                usize::from(ontology.add_example(id, bare.map_or(member, |bare| bare.0))?);
            matched[id.index()] = true;
        }
    }
    report.unmatched =
        types.ids().filter(|id| !matched[id.index()]).map(|id| types.name(id).into()).collect();
    Ok(report)
}
