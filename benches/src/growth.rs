//! Each command's time and memory at a usual size, and at ten times that.

use std::fs;
use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde_json::json;
use ufet::core::input;

use crate::harness::{cli, data, peak_megabytes_of};

/// What the usual size is, and the command. `TINY` is a toy backbone, so that only our own work shows.
const JOBS: [(&str, &str); 14] = [
    ("1,998 mentions", "type --input mentions --out out"),
    ("a text of 8,000 words", "annotate book.txt --out out.html"),
    ("1,998 mentions", "eval --gold mentions --pred scores --against scores --html out"),
    (
        "1,998 mentions, tuned",
        "post --scores scores --labels types --dev-scores scores --dev-gold mentions --out out",
    ),
    ("10,000 labels", "embed --labels labels --vectors vectors --out out.npy"),
    (
        "10,000 labels",
        "cluster --labels labels --vectors vectors --preference 0.7,0.9 --out domains",
    ),
    ("their domains", "neighbours --domains domains --nli-scores pairs --out graph"),
    ("their domains", "view --domains domains --neighbours graph --out out"),
    ("200,000 rows", "augment --domains domains --input rows --out out"),
    ("12,057 mentions", "score --gold gold.tab --system gold.tab"),
    ("100,000 triples", "enrich --ontology ontology --rdf kb.nt --limit 1000000 --out out.tsv"),
    ("1,000 examples", "index --ontology examples --out out"),
    (
        "200,000 rows",
        "train --train rows --dev few --labels pets --backbone TINY --no-domains --epochs 1 --batch-size 64 --out model",
    ),
    ("20,000 rows", "denoise --train some --labels pets --backbone TINY --out out"),
];

fn generate(folder: &Path, times: usize) -> Result<()> {
    let read = |file: &str| anyhow::Ok(std::io::read_to_string(input::open(&data(file)?)?)?);
    let write = |name: &str, text: String| fs::write(folder.join(name), text);
    let lines = |count: usize, line: &dyn Fn(usize) -> String| {
        (0..count).map(|at| line(at) + "\n").collect::<String>()
    };
    write("mentions", read("ufet/dev.json")?.repeat(times))?;
    write("scores", read("ufet/black-box-dev-scores.jsonl.gz")?.repeat(times))?;
    write("types", read("ufet/types.txt")?)?;
    write("book.txt", crate::documents::fiction(4 * times)?)?;
    let gold = read("gum/train/gold.tab")?;
    write("gold.tab", lines(times, &|copy| gold.trim_end().replace("GUM_", &format!("{copy}_"))))?;

    // Labels come in tens that lie close together.
    let vector = |at: usize| {
        let (mut centre, mut own) =
            (fastrand::Rng::with_seed(at as u64 / 10), fastrand::Rng::with_seed(!at as u64));
        (0..100)
            .map(|_| format!(" {:.4}", centre.f32() - 0.5 + 0.3 * (own.f32() - 0.5)))
            .collect::<String>()
    };
    write("labels", lines(10_000 * times, &|at| format!("w{at}")))?;
    write("vectors", lines(10_000 * times, &|at| format!("w{at}{}", vector(at))))?;
    write("pairs", lines(10_000 * times, &|at| format!("w{at}\tw{}\t0.9", at ^ 1)))?;

    let row = |at: usize| {
        let (verb, pet) = [("barked", "dog"), ("purred", "cat")][at % 2];
        json!({ "tokens": ["it", verb], "mentions": [{ "start": 0, "end": 1, "labels": [pet] }] })
            .to_string()
    };
    [("rows", 200_000 * times), ("some", 20_000 * times), ("few", 100)]
        .into_iter()
        .try_for_each(|(name, count)| write(name, lines(count, &row)))?;
    write("pets", "dog\ncat".into())?;
    write("ontology", "City".into())?;
    let triple = |at| {
        format!(
            "<http://kb.example/Town_{at}> <http://www.w3.org/1999/02/22-rdf-syntax-ns#type> <http://kb.example/City> ."
        )
    };
    write("kb.nt", lines(100_000 * times, &triple))?;
    Ok(write(
        "examples",
        "type,example\n".to_owned() + &lines(1000 * times, &|at| format!("City,Town {at}")),
    )?)
}

/// The seconds and peak megabytes of one run.
fn measure(folder: &Path, line: &str) -> Result<(f64, f64)> {
    let tiny =
        Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("tests/fixtures/model-1/backbone");
    let words =
        line.split(' ').map(|word| if word == "TINY" { tiny.as_os_str() } else { word.as_ref() });
    let mut command = cli()?;
    command.current_dir(folder).args(words).stdout(Stdio::null()).stderr(Stdio::null());
    let (start, mut child, mut peak) = (Instant::now(), command.spawn()?, 0.0);
    // What the system reports at a child's exit includes its parent's peak.
    while child.try_wait()?.is_none() {
        peak = peak_megabytes_of(child.id()).unwrap_or(peak);
        std::thread::sleep(Duration::from_millis(5));
    }
    ensure!(child.wait()?.success(), "`ufet {line}` failed in {}", folder.display());
    Ok((start.elapsed().as_secs_f64(), peak))
}

pub fn run() -> Result<()> {
    let folders = [1, 10].map(|times| (times, Path::new("growth").join(times.to_string())));
    for (times, folder) in &folders {
        fs::create_dir_all(folder)?;
        generate(folder, *times)?;
    }
    println!(
        "\n| Command | Usual size | Seconds | At ten times | MB | At ten times |\n|---|---|---|---|---|---|"
    );
    for (size, line) in JOBS {
        let ((seconds, peak), (later, larger)) =
            (measure(&folders[0].1, line)?, measure(&folders[1].1, line)?);
        let name = line.split(' ').next().unwrap_or_default();
        println!("| `{name}` | {size} | {seconds:.1} | {later:.1} | {peak:.0} | {larger:.0} |");
    }
    Ok(())
}
