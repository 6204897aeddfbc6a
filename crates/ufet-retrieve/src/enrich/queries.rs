//! The SPARQL that is sent. Users' text enters it only as escaped literals and checked IRIs.

use heck::{ToTitleCase, ToUpperCamelCase};
use oxrdf::{Literal, NamedNode};

use crate::{Error, Result};

pub(super) const TYPE: &str = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type";
pub(super) const LABEL: &str = "http://www.w3.org/2000/01/rdf-schema#label";
const SUBCLASS: &str = "http://www.w3.org/2000/01/rdf-schema#subClassOf";

/// How a knowledge base says what things are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Schema {
    /// "Instance of" and "occupation", with classes ranked by their Wikipedia articles.
    Wikidata,
    /// `rdf:type`, with the classes of DBpedia's own ontology first.
    Dbpedia,
    /// `rdf:type` and `schema:hasOccupation`.
    Yago,
    /// `rdf:type` and `rdfs:label`.
    Rdfs,
}

impl Schema {
    /// Every schema.
    pub const ALL: [Self; 4] = [Self::Wikidata, Self::Dbpedia, Self::Yago, Self::Rdfs];

    /// The address of its public endpoint.
    pub fn public_endpoint(self) -> Option<&'static str> {
        match self {
            Self::Wikidata => Some("https://query.wikidata.org/sparql"),
            Self::Dbpedia => Some("https://dbpedia.org/sparql"),
            Self::Yago => Some("https://yago-knowledge.org/sparql/query"),
            Self::Rdfs => None,
        }
    }

    /// The properties from a member to its class.
    pub(super) fn memberships(self) -> &'static [&'static str] {
        match self {
            Self::Wikidata => &[
                "http://www.wikidata.org/prop/direct/P31",
                "http://www.wikidata.org/prop/direct/P106",
            ],
            Self::Yago => &[TYPE, "http://schema.org/hasOccupation"],
            Self::Dbpedia | Self::Rdfs => &[TYPE],
        }
    }

    /// The property from a class to a wider one.
    pub(super) fn subclass(self) -> &'static str {
        if self == Self::Wikidata { "http://www.wikidata.org/prop/direct/P279" } else { SUBCLASS }
    }

    /// A pattern that binds `?member` to what is in `class`, or in a class just under it.
    fn member_of(self, class: &str) -> String {
        let is_a =
            Vec::from_iter(self.memberships().iter().map(|iri| format!("<{iri}>"))).join("|");
        format!(
            "{{ ?member {is_a} {class} }} UNION {{ ?kind <{}> {class} . ?member {is_a} ?kind }}",
            self.subclass()
        )
    }

    pub(super) fn classes(self, labels: &[String]) -> String {
        let mut literals = String::new();
        for label in labels {
            let first = label.ceil_char_boundary(1);
            let capital = label[..first].to_uppercase() + &label[first..];
            let mut spellings =
                vec![label.clone(), capital, label.to_title_case(), label.to_upper_camel_case()];
            spellings.dedup();
            for literal in spellings.into_iter().map(Literal::new_simple_literal) {
                literals += &format!("{literal}@en {literal} ");
            }
        }
        let rank = match self {
            Self::Wikidata => "OPTIONAL { ?value <http://wikiba.se/ontology#sitelinks> ?rank }",
            Self::Dbpedia => {
                r#"BIND(STRSTARTS(STR(?value), "http://dbpedia.org/ontology/") AS ?rank)"#
            }
            Self::Yago | Self::Rdfs => "",
        };
        format!(
            "SELECT ?value WHERE {{ VALUES ?label {{ {literals}}} ?value <{LABEL}> ?label . \
             FILTER(isIRI(?value)) FILTER EXISTS {{ {} }} {rank} }} ORDER BY DESC(?rank) ?value LIMIT 1",
            self.member_of("?value")
        )
    }

    pub(super) fn members(self, class: &str, limit: usize) -> Result<String> {
        let iri = NamedNode::new(class)
            .map_err(|cause| Error::Invalid(format!("the class {class:?} is no IRI: {cause}")))?;
        Ok(format!(
            "SELECT DISTINCT ?value WHERE {{ {} ?member <{LABEL}> ?value . \
             FILTER(LANGMATCHES(LANG(?value), \"en\") || LANG(?value) = \"\") }} LIMIT {limit}",
            self.member_of(&iri.to_string())
        ))
    }
}
