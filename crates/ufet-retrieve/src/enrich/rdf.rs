//! A local RDF file, streamed a few times, so that its size does not matter.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use oxrdf::{NamedOrBlankNode, Term};
use oxrdfio::{RdfFormat, RdfParser};
use percent_encoding::percent_decode_str;
use ufet_core::{Progress, input, phrase};

use super::queries::LABEL;
use super::{Answer, Schema, Source};
use crate::Result;

const LABELS: [&str; 3] =
    [LABEL, "http://www.w3.org/2004/02/skos/core#prefLabel", "http://schema.org/name"];

/// A knowledge base in Turtle, N-Triples, N-Quads, TriG or RDF/XML, in any [`Schema`].
pub struct RdfFile {
    path: PathBuf,
    format: RdfFormat,
}

/// What a triple says of its subject.
enum Fact<'a> {
    Named(&'a str),
    MemberOf(&'a str),
    Under(&'a str),
}

/// The last part of an IRI, which names a thing that has no label; not so an id such as Q42.
fn local_name(iri: &str) -> Option<String> {
    let name =
        percent_decode_str(iri.rsplit(['/', '#']).next()?).decode_utf8_lossy().replace('_', " ");
    (name.chars().filter(|c| c.is_alphabetic()).count() > 1).then_some(name)
}

impl RdfFile {
    /// The file at `path`, perhaps gzipped, whose ending gives its syntax.
    pub fn new(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let name = path.to_string_lossy().to_lowercase();
        let ending = name.trim_end_matches(".gz").rsplit('.').next().unwrap_or_default();
        let format = RdfFormat::from_extension(if ending == "owl" { "rdf" } else { ending });
        let unknown = || {
            ufet_core::Error::file(
                path,
                "expected a name that ends in .ttl, .nt, .nq, .trig or .rdf",
            )
        };
        Ok(Self { path: path.into(), format: format.ok_or_else(unknown)? })
    }

    fn scan(&self, progress: &dyn Progress, mut visit: impl FnMut(&str, Fact)) -> Result<()> {
        let quads =
            RdfParser::from_format(self.format).lenient().for_reader(input::open(&self.path)?);
        for (quad, count) in quads.zip(0..) {
            let quad = quad.map_err(|cause| ufet_core::Error::file(&self.path, cause))?;
            let NamedOrBlankNode::NamedNode(subject) = &quad.subject else { continue };
            let (subject, property) = (subject.as_str(), quad.predicate.as_str());
            match &quad.object {
                Term::Literal(text)
                    if LABELS.contains(&property)
                        && text
                            .language()
                            .is_none_or(|tag| tag == "en" || tag.starts_with("en-")) =>
                {
                    visit(subject, Fact::Named(text.value()));
                }
                Term::NamedNode(class)
                    if Schema::ALL.iter().any(|s| s.memberships().contains(&property)) =>
                {
                    visit(subject, Fact::MemberOf(class.as_str()));
                }
                Term::NamedNode(class) if Schema::ALL.iter().any(|s| s.subclass() == property) => {
                    visit(subject, Fact::Under(class.as_str()));
                }
                _ => {}
            }
            if count % 100_000 == 0 {
                progress.report("reading triples", count, 0);
            }
        }
        Ok(())
    }

    /// Gives each key the first label that the file has for it, or else its local name.
    fn name_all(
        &self,
        names: &mut HashMap<String, Option<String>>,
        progress: &dyn Progress,
    ) -> Result<()> {
        self.scan(progress, |subject, fact| {
            if let (Fact::Named(label), Some(name)) = (fact, names.get_mut(subject)) {
                name.get_or_insert_with(|| label.into());
            }
        })?;
        names
            .iter_mut()
            .filter(|(_, name)| name.is_none())
            .for_each(|(iri, name)| *name = local_name(iri));
        Ok(())
    }
}

impl Source for RdfFile {
    fn name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into()
    }

    /// Classes are ranked by their members and subclasses.
    fn classes(&self, labels: &[Vec<String>], progress: &dyn Progress) -> Result<Vec<Answer>> {
        let mut sizes = HashMap::<String, usize>::new();
        self.scan(progress, |_, fact| {
            if let Fact::MemberOf(class) | Fact::Under(class) = fact {
                *sizes.entry(class.into()).or_default() += 1;
            }
        })?;
        let mut names = sizes.keys().map(|class| (class.clone(), None)).collect();
        self.name_all(&mut names, progress)?;
        let mut by_label = HashMap::<_, Vec<_>>::new();
        for (class, name) in names {
            by_label.entry(name.as_deref().map(phrase)).or_default().push(class);
        }
        let answer = |labels: &Vec<String>| {
            let mut values: Vec<_> = labels
                .iter()
                .filter_map(|l| by_label.get(&Some(l.clone())))
                .flatten()
                .cloned()
                .collect();
            values.sort_by_key(|class| (Reverse(sizes[class]), class.clone()));
            Answer { values, incomplete: None }
        };
        Ok(labels.iter().map(answer).collect())
    }

    fn members(
        &self,
        classes: &[&str],
        limit: usize,
        progress: &dyn Progress,
    ) -> Result<Vec<Answer>> {
        // The answers that each class's members go into.
        let mut own = HashMap::<String, Vec<usize>>::new();
        classes
            .iter()
            .zip(0..)
            .for_each(|(&class, at)| own.entry(class.into()).or_default().push(at));
        let mut all = own.clone();
        self.scan(progress, |subject, fact| {
            if let Fact::Under(class) = fact
                && let Some(places) = own.get(class)
            {
                all.entry(subject.into()).or_default().extend(places);
            }
        })?;
        let mut members = vec![Vec::<String>::new(); classes.len()];
        self.scan(progress, |subject, fact| {
            let Fact::MemberOf(class) = fact else { return };
            for &at in all.get(class).into_iter().flatten() {
                if members[at].len() < limit
                    && members[at].last().is_none_or(|last| last != subject)
                {
                    members[at].push(subject.into());
                }
            }
        })?;
        let mut names = members.iter().flatten().map(|member| (member.clone(), None)).collect();
        self.name_all(&mut names, progress)?;
        let answer = |members: Vec<String>| Answer {
            values: members.iter().filter_map(|member| names[member].clone()).collect(),
            incomplete: None,
        };
        Ok(members.into_iter().map(answer).collect())
    }
}
