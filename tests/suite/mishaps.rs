//! Kills, full disks and bad records, through the real binary.

use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};
use std::time::Instant;

use ufet::Model;

use crate::cli::{TRAIN, command, fails, succeeds};
use crate::tiny::Tiny;

#[test]
fn a_kill_at_any_moment_leaves_a_whole_model_and_a_rerun_repeats_it() {
    let (tiny, start) = (Tiny::new(), Instant::now());
    succeeds(&tiny, TRAIN);
    let whole = start.elapsed();
    let files = || {
        ["weights.safetensors", "domains.json", "neighbours.json"]
            .map(|name| fs::read(tiny.path("model").join(name)).unwrap())
    };
    let (before, mut rng) = (files(), fastrand::Rng::with_seed(0));
    for _ in 0..5 {
        let mut run = command(&tiny, TRAIN).stderr(Stdio::null()).spawn().unwrap();
        std::thread::sleep(whole.mul_f32(0.3 + 0.7 * rng.f32()));
        run.kill().and_then(|()| run.wait()).unwrap();
        assert!(Model::load(tiny.path("model")).is_ok() && files() == before);
    }
    succeeds(&tiny, TRAIN);
    assert!(files() == before);
}

#[test]
fn a_full_disk_is_an_error_that_spares_the_earlier_output() {
    let tiny = Tiny::with_model();
    tiny.write("typed.jsonl", "earlier");
    for line in ["type --model model --input data.jsonl --out typed.jsonl", TRAIN] {
        // Past this limit on a file's size, a write fails as it does on a full disk.
        let (ufet, mut shell) = (command(&tiny, line), Command::new("sh"));
        shell
            .args(["-c", "trap '' XFSZ; ulimit -f 8; exec \"$0\" \"$@\""])
            .arg(ufet.get_program())
            .args(ufet.get_args());
        let run =
            shell.current_dir(tiny.path("")).env("HF_HOME", tiny.path("cache")).output().unwrap();
        assert!(
            run.status.code() == Some(1)
                && String::from_utf8_lossy(&run.stderr).contains("too large"),
            "{run:?}"
        );
    }
    assert_eq!(tiny.read("typed.jsonl"), "earlier");
    assert_eq!(Model::load(tiny.path("model")).unwrap().record.mentions, 240);
}

#[test]
fn typing_goes_past_bad_records_and_resumes_after_a_kill() {
    let tiny = Tiny::with_model();
    let rows = tiny.read("data.jsonl").repeat(9);
    tiny.write("many.jsonl", format!("{rows}{{oops\n{rows}"));
    let line = "type --model model --precision f32 --skip-bad --resume --out typed.jsonl --input";
    let finish = || {
        let run = command(&tiny, &format!("{line} many.jsonl")).output().unwrap();
        assert_eq!(run.status.code(), Some(3));
        let labels = |row: ufet::core::Prediction| {
            (row.id, Vec::from_iter(row.types.into_iter().map(|kept| kept.label)))
        };
        let typed = ufet::core::Predictions::open(tiny.path("typed.jsonl")).unwrap();
        (
            String::from_utf8(run.stderr).unwrap(),
            Vec::from_iter(typed.map(Result::unwrap).map(labels)),
        )
    };
    let (said, unbroken) = finish();
    assert!(said.contains("many.jsonl, line 1153") && unbroken.len() == 2304, "{said}");

    let mut run = command(&tiny, &format!("{line} -")).stdin(Stdio::piped()).spawn().unwrap();
    run.stdin.as_mut().unwrap().write_all(rows.as_bytes()).unwrap();
    let journal = tiny.path("typed.jsonl.ufet-journal");
    let kept = || fs::read_to_string(&journal).map_or(0, |text| text.matches('\n').count());
    assert!(crate::eventually(|| kept() == 1024));
    run.kill().and_then(|()| run.wait()).unwrap();
    let (said, resumed) = finish();
    assert!(
        said.contains("1024 records were already done") && resumed == unbroken && !journal.exists(),
        "{said}"
    );
}

#[test]
fn a_damaged_model_is_refused_by_name() {
    let tiny = Tiny::with_model();
    succeeds(&tiny, "export --model model --out copy");
    assert!(succeeds(&tiny, "doctor --model copy").contains("serve: ready"));
    assert!(succeeds(&tiny, "doctor").contains("serve: missing; unset HF_HUB_OFFLINE"));
    for name in [
        "model.json",
        "weights.safetensors",
        "labels.txt",
        "domains.json",
        "neighbours.json",
        "settings.json",
        "backbone/model.safetensors",
    ] {
        let (path, whole) =
            (format!("copy/{name}"), fs::read(tiny.path("copy").join(name)).unwrap());
        tiny.write(&path, &whole[..whole.len() / 2]);
        assert!(fails(&tiny, "type --model copy [it]").contains(&path), "{name}");
        tiny.write(&path, whole);
    }
}

#[test]
fn no_command_writes_over_its_input() {
    let tiny = Tiny::with_model();
    let before = tiny.read("labels.txt");
    std::os::unix::fs::symlink("labels.txt", tiny.path("link")).unwrap();
    for line in [
        "type [it] --labels labels.txt --out",
        "annotate labels.txt --out",
        "annotate data.jsonl --ontology labels.txt --out",
        "index --ontology labels.txt --out",
        "enrich --ontology labels.txt --vectors data.jsonl --out",
        "enrich --ontology labels.txt --vectors data.jsonl --out other --mapping",
        "embed --labels labels.txt --encoder bert --out",
        "cluster --labels labels.txt --vectors data.jsonl --out",
        "neighbours --domains labels.txt --out",
        "augment --domains model/domains.json --input labels.txt --out",
        "post --scores data.jsonl --labels labels.txt --out",
        "eval --gold labels.txt --pred data.jsonl --html",
        "view --domains labels.txt --out",
        "denoise --train data.jsonl --labels labels.txt --out",
        "train --train data.jsonl --dev data.jsonl --labels labels.txt --out",
        "train-nli --pairs labels.txt --out",
        "train-tagger --train labels.txt --out",
    ] {
        assert!(fails(&tiny, &format!("{line} link")).contains("overwrite"), "{line}");
    }
    assert!(fails(&tiny, "export --model model --out bert").contains("would lose"));
    assert_eq!(tiny.read("labels.txt"), before);
}
