//! The server under 32 clients, each of which sends one mention at a time.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use ufet::Typer;
use ufet::core::{Example, Examples};

use crate::harness::{cli, data, row, timed};

const CLIENTS: usize = 32;

/// Each mention's labels, asked for one by one over one connection.
fn client(address: &str, examples: &[Example]) -> Result<Vec<Vec<String>>> {
    let agent = ureq::Agent::config_builder().proxy(None).build().new_agent();
    let ask = |example| {
        let request = agent.post(format!("{address}/type")).content_type("application/json");
        let answer: Value = serde_json::from_reader(
            request.send(serde_json::to_vec(example)?)?.into_body().into_reader(),
        )?;
        let types = answer["mentions"][0]["types"].as_array().context("no types")?;
        Ok(types.iter().filter_map(|kept| Some(kept["label"].as_str()?.into())).collect())
    };
    examples.iter().map(ask).collect()
}

pub fn run() -> Result<()> {
    let (examples, typer) = (Examples::load(data("ufet/dev.json")?)?, Typer::builtin()?);
    let mut server = cli()?.args(["serve", "--port", "0"]).stderr(Stdio::piped()).spawn()?;
    let line = BufReader::new(server.stderr.take().context("no pipe")?)
        .lines()
        .next()
        .context("it did not start")??;
    let address = line.rsplit(' ').next().unwrap_or_default();

    let (expected, batch) = timed(|| Ok(typer.predict_batch(&examples)?))?;
    let served = timed(|| {
        std::thread::scope(|scope| {
            let shares = examples.chunks(examples.len().div_ceil(CLIENTS));
            let clients =
                Vec::from_iter(shares.map(|share| scope.spawn(|| client(address, share))));
            clients
                .into_iter()
                .map(|client| client.join().ok().context("a client failed")?)
                .collect::<Result<Vec<_>>>()
        })
    });
    server.kill()?;
    let (answers, seconds) = served?;
    ensure!(
        answers.concat() == Vec::from_iter(expected.iter().map(|typing| typing.labels())),
        "the answers differ"
    );
    let rate = |seconds| examples.len() as f64 / seconds;
    row(
        "`ufet serve`, 32 clients",
        rate(seconds),
        "mentions/s",
        Some(("one batch in the library", rate(batch))),
        "every answer, the same",
    );
    Ok(())
}
