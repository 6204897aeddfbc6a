use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use ufet::cn::NeighbourGraph;
use ufet::core::saved::Saved;
use ufet::core::{Domains, Ensemble, Examples, Id, Progress, align};
use ufet::post::{PostProcessor, Settings, Steps, Tuning};

use super::Context;
use crate::files::{self, Line, Ranked};
use crate::terminal::{say, warn_count, warn_of};

#[derive(clap::Args)]
pub struct Args {
    /// Probabilities: JSON Lines, or a .npy with a column for each label and then each domain.
    /// Several models' files are averaged
    #[arg(long, value_name = "FILE", required = true, num_args = 1..)]
    scores: Vec<PathBuf>,
    /// The labels, one a line
    #[arg(long, value_name = "FILE")]
    labels: PathBuf,
    /// Infer missing labels from these domains
    #[arg(long, value_name = "FILE")]
    domains: Option<PathBuf>,
    /// Remove the neighbours of this graph
    #[arg(long, value_name = "FILE")]
    neighbours: Option<PathBuf>,
    /// The score at which a label or domain is predicted [default: 0.5]
    #[arg(long, value_name = "T", conflicts_with_all = ["dev_scores", "settings"])]
    threshold: Option<f32>,
    /// The edge score at which labels exclude each other [default: every edge counts]
    #[arg(long, value_name = "SCORE", conflicts_with_all = ["dev_scores", "settings"])]
    neighbour_level: Option<f32>,
    /// The same model's scores on a dev set, to tune every step on
    #[arg(long, value_name = "FILE", requires = "dev_gold", num_args = 1..)]
    dev_scores: Vec<PathBuf>,
    /// That dev set
    #[arg(long, value_name = "FILE", requires = "dev_scores")]
    dev_gold: Option<PathBuf>,
    /// Tune a threshold, with no rescoring
    #[arg(long, requires = "dev_scores")]
    no_rescoring: bool,
    /// Keep what was tuned in this file
    #[arg(long, value_name = "FILE", requires = "dev_scores")]
    save_settings: Option<PathBuf>,
    /// Use settings that were tuned earlier
    #[arg(long, value_name = "FILE", conflicts_with = "dev_scores")]
    settings: Option<PathBuf>,
    /// Answer with no label when none reaches the threshold
    #[arg(long)]
    allow_none: bool,
    /// List the N best labels, with no selection
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    /// Where to write
    #[arg(long, default_value = "-", value_name = "FILE")]
    out: PathBuf,
}

/// Says what tuning found.
pub fn report(tuning: &Tuning) {
    let Settings { threshold, neighbour_level, .. } = tuning.settings;
    for step in &tuning.steps {
        let state = match (step.used, step.name.as_str(), neighbour_level) {
            (false, ..) => "off".into(),
            (_, "threshold", _) => threshold.to_string(),
            (_, "neighbours", Some(level)) => format!("on at {level}"),
            _ => "on".into(),
        };
        let (macro_f1, micro, example) =
            (step.dev.macro_average.f1, step.dev.micro.f1, step.dev.example_f1);
        let scores =
            format!("macro-F1 {macro_f1:.2}, micro-F1 {micro:.2}, example-F1 {example:.2}");
        say(&step.name, format_args!("{state} (dev {scores})"));
    }
}

impl Args {
    pub fn run(self, context: &Context) -> Result<()> {
        let optional = [&self.domains, &self.neighbours, &self.dev_gold, &self.settings];
        let lists = self.scores.iter().chain(&self.dev_scores).chain([&self.labels]);
        let inputs: Vec<_> = lists.chain(optional.into_iter().flatten()).collect();
        ensure!(
            self.save_settings.as_deref().map(files::place) != Some(files::place(&self.out)),
            "the settings and the output need a file each"
        );
        let mut output = files::create(&self.out, inputs.clone())?;
        self.save_settings.iter().try_for_each(|path| files::check(path, inputs.clone()))?;

        let labels = files::labels(&self.labels)?;
        let domains = self.domains.as_ref().map(Domains::load).transpose()?.unwrap_or_default();
        let graph =
            self.neighbours.as_ref().map(NeighbourGraph::load).transpose()?.unwrap_or_default();
        let listed = |name: &str| labels.id(name).is_some();
        let strangers = graph.edges().filter(|(a, b, _)| !listed(a) || !listed(b));
        warn_count("edges with a label that is not in the list", strangers.count());
        let strangers =
            domains.members().iter().filter(|members| !members.iter().any(|m| listed(m)));
        warn_count("domains with no member in the list", strangers.count());
        let post = PostProcessor::new(labels, &domains, &graph, Settings::default())?;
        let settings = match (&self.dev_gold, &self.settings) {
            (Some(gold), _) => self.tune(&post, domains.len(), gold)?,
            (_, Some(path)) => Tuning::load(path)?.settings,
            _ => Settings {
                neighbour_level: self.neighbour_level.or(Some(0.0)),
                ..Settings::at(self.threshold.unwrap_or(0.5))
            },
        };
        let post = post.with(Settings { allow_none: self.allow_none, ..settings })?;

        let mut rows = Ensemble::open(&self.scores, post.labels(), domains.len())?;
        for (row, at) in rows.by_ref().zip(0..) {
            let (id, scores) = row?;
            let (id, mention) = (&id.unwrap_or_else(|| Id(at.to_string())), None);
            match self.top.map(|count| post.rank(&scores, count)) {
                Some(types) => {
                    output.json_line(&Line { id, answer: Ranked { types: &types }, mention })
                }
                None => output.json_line(&Line {
                    id,
                    answer: post.name(&post.decide(&scores)),
                    mention,
                }),
            }?;
            context.bars.report("deciding", at + 1, 0);
        }
        context.bars.clear();
        warn_of("scored labels that are not in the list", rows.unknown_labels());
        Ok(output.commit()?)
    }

    fn tune(&self, post: &PostProcessor, domains: usize, gold_path: &Path) -> Result<Settings> {
        ensure!(self.dev_scores.len() == self.scores.len(), "give dev scores for each scores file");
        let gold = Examples::load(gold_path)?;
        let rows = Ensemble::open(&self.dev_scores, post.labels(), domains)?;
        let rows = rows.map(|row| row.map(|(id, scores)| (id, post.shortlist(&scores))));
        let scores = align(&gold, rows.collect::<Result<_, _>>()?).with_context(|| {
            format!("the dev scores do not line up with {}", gold_path.display())
        })?;
        let tuning =
            post.tune(&gold, &scores, Steps { rescore: !self.no_rescoring, ..Steps::default() })?;
        report(&tuning);
        self.save_settings.iter().try_for_each(|path| tuning.save(path))?;
        Ok(tuning.settings)
    }
}
