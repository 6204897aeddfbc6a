use std::path::PathBuf;

use anyhow::{Context as _, Result, ensure};
use clap::ValueEnum;
use ufet::model::Hub;
use ufet::retrieve::enrich::{self, Endpoint, Mapping, RdfFile, Report, Schema, Source};

use super::Context;
use crate::files;
use crate::job::Incomplete;
use crate::terminal::{say, warn_of};

#[derive(Clone, Copy, ValueEnum)]
enum Base {
    Wikidata,
    Dbpedia,
    Yago,
}

impl From<Base> for Schema {
    fn from(base: Base) -> Self {
        match base {
            Base::Wikidata => Self::Wikidata,
            Base::Dbpedia => Self::Dbpedia,
            Base::Yago => Self::Yago,
        }
    }
}

#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("sources").required(true).multiple(true)))]
pub struct Args {
    /// The types: a list, or a table in CSV, TSV or xlsx
    #[arg(long, value_name = "FILE")]
    ontology: PathBuf,
    /// Where to write them with their examples, as .tsv or .csv
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Ask these public knowledge bases
    #[arg(long, value_enum, value_delimiter = ',', value_name = "KB,...", group = "sources")]
    public: Vec<Base>,
    /// Ask this SPARQL endpoint
    #[arg(long, value_name = "URL", group = "sources")]
    endpoint: Option<String>,
    /// Whose queries that endpoint takes [default: plain rdf:type and rdfs:label]
    #[arg(long, value_enum, value_name = "KB", requires = "endpoint")]
    schema: Option<Base>,
    /// Read this Turtle, N-Triples, N-Quads, TriG or RDF/XML file
    #[arg(long, value_name = "FILE", group = "sources")]
    rdf: Vec<PathBuf>,
    /// Add the nearest words of this vector file
    #[arg(long, value_name = "FILE", group = "sources")]
    vectors: Option<PathBuf>,
    /// The most members of each class
    #[arg(long, default_value_t = 50, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    limit: u32,
    /// The nearest words for each type
    #[arg(long, default_value_t = 10, value_name = "N")]
    nearest: usize,
    /// Each type's classes: read if it is there, and completed [default: OUT with .mapping.tsv]
    #[arg(long, value_name = "FILE")]
    mapping: Option<PathBuf>,
    /// Where replies are kept [default: ufet-sparql, beside the hub's cache]
    #[arg(long, value_name = "DIR")]
    cache: Option<PathBuf>,
    /// Your email or web address, for the User-Agent; Wikidata asks for one
    #[arg(long, default_value = "", hide_default_value = true, value_name = "ADDRESS")]
    contact: String,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<()> {
        let path = self.mapping.clone().unwrap_or_else(|| self.out.with_extension("mapping.tsv"));
        let inputs = self.rdf.iter().chain(&self.vectors).chain([&self.ontology]);
        let is_workbook = |path: &PathBuf| {
            path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("xlsx"))
        };
        ensure!(
            !is_workbook(&self.out) && !is_workbook(&path),
            "tables are written as .tsv or .csv"
        );
        ensure!(
            files::place(&path) != files::place(&self.out),
            "the mapping and the output need a file each"
        );
        files::check(&self.out, inputs.clone().chain([&path]))?;
        files::protect(&path, inputs)?;
        let mut ontology = files::ontology(&self.ontology)?;
        let mut mapping =
            path.exists().then(|| Mapping::load(&path)).transpose()?.unwrap_or_default();

        let mut incomplete = 0;
        let mut tell = |source: &str, report: Report| {
            context.bars.clear();
            say(source, format_args!("{} new examples", report.added));
            warn_of("types that it has nothing for", &report.unmatched);
            warn_of("types whose answers were cut short", &report.incomplete);
            incomplete += report.incomplete.len();
        };
        for source in self.sources()? {
            let before = mapping.clone();
            let report = enrich::from_source(
                &mut ontology,
                &*source,
                &mut mapping,
                self.limit as usize,
                &context.bars,
            );
            if mapping != before {
                mapping.save(&path)?;
                say(
                    "mapping",
                    format_args!("correct {} and run again, if need be", path.display()),
                );
            }
            tell(&source.name(), report?);
        }
        if let Some(path) = &self.vectors {
            tell("vectors", enrich::from_vectors(&mut ontology, path, self.nearest)?);
        }
        ontology.save(&self.out)?;
        ensure!(
            incomplete == 0,
            Incomplete("some answers were cut short; a rerun asks for them again".into())
        );
        Ok(())
    }

    fn sources(&self) -> Result<Vec<Box<dyn Source>>> {
        let cache = self
            .cache
            .clone()
            .unwrap_or_else(|| Hub::from_env().cache.with_file_name("ufet-sparql"));
        let mut sources = Vec::<Box<dyn Source>>::new();
        for path in &self.rdf {
            sources.push(Box::new(RdfFile::new(path)?));
        }
        let own = self
            .endpoint
            .as_deref()
            .map(|address| (Some(address), self.schema.map_or(Schema::Rdfs, Schema::from)));
        let public = self
            .public
            .iter()
            .map(|&base| Schema::from(base))
            .map(|schema| (schema.public_endpoint(), schema));
        for (address, schema) in own.into_iter().chain(public) {
            let endpoint = Endpoint::new(
                address.context("it has no public endpoint")?,
                schema,
                &self.contact,
            )?;
            sources.push(Box::new(endpoint.with_cache(&cache)));
        }
        Ok(sources)
    }
}
