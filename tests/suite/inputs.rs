//! Input that people really bring, through the real binary. Each crate's own tests take the same
//! kinds of input through the library.

use std::io::{Cursor, Write};
use std::time::Instant;

use ndarray::{Array2, array};
use serde_json::{Value, json};
use ufet::core::{input, npy, output};

use crate::cli::{command, fails, succeeds};
use crate::hub::{reply, serve};
use crate::tiny::{self, Tiny};

/// The standard output, and then the standard error.
fn said(tiny: &Tiny, line: &str) -> [String; 2] {
    let run = command(tiny, line).output().unwrap();
    assert!(run.status.success(), "{line}: {run:?}");
    [run.stdout, run.stderr].map(|bytes| String::from_utf8(bytes).unwrap())
}

/// A text with every mark that Windows can leave on it, and the same gzipped.
fn saved(tiny: &Tiny, text: &str) -> [Vec<u8>; 2] {
    let windows = format!("\u{feff}\r\n{}", text.trim_end().replace('\n', " \r\n\r\n"));
    output::write(&tiny.path("saved.gz"), windows.as_bytes()).unwrap();
    [
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        std::fs::read(tiny.path("saved.gz")).unwrap(),
    ]
}

#[test]
fn vector_files() {
    let (tiny, line) = (Tiny::new(), "embed --labels labels.txt --vectors v --out v.npy");
    let embed = |bytes: &[u8]| {
        tiny.write("v", bytes);
        let ([_, warnings], path) = (said(&tiny, line), tiny.path("v.npy"));
        (
            npy::Rows::new(&path, input::open(&path).unwrap())
                .unwrap()
                .flat_map(Result::unwrap)
                .collect::<Vec<_>>(),
            warnings,
        )
    };
    tiny.write("labels.txt", "at\nCoffee-Pot\ncafé\nat café\nchat");
    let expected = [5.0, 6.0, 1.0, 2.0, 3.0, 4.0, 4.0, 5.0, 0.0, 0.0];
    let text = "at a@b.org 1 2\n. . . 0.1 0.2\n\u{a0} 1 2\nat\u{a0}x 1 2\nat 5 6\nat 9 9\n/c/en/coffee_pot 1 2\ncafe\u{301}\t3\t4\n/c/fr/chat 7 7\n";
    let (found, warnings) = embed(&[text.as_bytes(), b"caf\xc3 0 1"].concat());
    assert_eq!(found, expected);
    assert!(
        ["is used: 1", "not UTF-8: 1", "no vector: 1 (chat)"]
            .iter()
            .all(|count| warnings.contains(count)),
        "{warnings}"
    );

    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file("v.txt", zip::write::SimpleFileOptions::default()).unwrap();
    write!(zip, "9 2\n{text}").unwrap();
    let binary = |end: &str| {
        let rows = ["at", "coffee_pot", "café"].into_iter().zip(expected.chunks(2));
        let row = |(word, v): (&str, &[f32])| {
            [word.as_bytes(), b" ", &v[0].to_le_bytes(), &v[1].to_le_bytes(), end.as_bytes()]
                .concat()
        };
        Vec::from_iter(b"3 2\n".iter().copied().chain(rows.flat_map(row)))
    };
    let header = "{'descr': '<f8', 'fortran_order': True, 'shape': (5, 2), }\n";
    let columns = [0, 1]
        .into_iter()
        .flat_map(|at| expected[at..].iter().step_by(2))
        .flat_map(|&v| f64::from(v).to_le_bytes());
    let fortran =
        [npy::MAGIC, &[1, 0, header.len() as u8, 0], header.as_bytes(), &Vec::from_iter(columns)]
            .concat();
    for file in saved(&tiny, text).into_iter().chain([
        zip.finish().unwrap().into_inner(),
        binary(""),
        binary("\n"),
        fortran.clone(),
    ]) {
        assert_eq!(embed(&file).0, expected);
    }
    tiny.write("labels.txt", "at");
    for (file, cause) in [
        (&793_712_314_u32.to_le_bytes()[..], ".vec"),
        (&fortran, "5 rows, and there are 1 labels"),
        (b"dog 1 2", "no label has a vector"),
        (b"at 1 2\nx 1 2\ny 1", "v, line 3"),
        (b"at 1 2\nx NaN 2", "v, line 2"),
        (b"1000000000000 2\nat 1 2", "truncated"),
    ] {
        tiny.write("v", file);
        assert!(fails(&tiny, line).contains(cause), "{cause}");
    }
}

#[test]
fn clustering() {
    let tiny = Tiny::new();
    let line = |points: Array2<f32>, flags: &str| {
        tiny.write(
            "labels.txt",
            (0..points.nrows()).map(|at| format!("p{at}\n")).collect::<String>(),
        );
        npy::write(&tiny.path("v.npy"), points.view()).unwrap();
        format!("cluster --labels labels.txt --vectors v.npy --out - --preference {flags}")
    };
    let level = |points, flags| {
        serde_json::from_str::<Value>(&succeeds(&tiny, &line(points, flags))).unwrap()["levels"][0]
            .take()
    };
    assert_eq!(level(Array2::ones((8, 2)), "0.5")["clusters"].as_array().unwrap().len(), 1);
    assert_eq!(level(array![[1.0, 0.0]], "0.5")["clusters"], json!([["p0"]]));
    let pair = array![[1.0, 0.1], [1.0, 0.0], [0.0, 1.0], [0.0, 0.0]];
    for flags in ["0.9 --seed 1", "0.9 --seed 2"] {
        let sizes = level(pair.clone(), flags)["clusters"]
            .as_array()
            .unwrap()
            .iter()
            .map(|c| c.as_array().unwrap().len())
            .max();
        assert_eq!(sizes, Some(2));
    }
    assert_eq!(level(pair, "0.5 --max-rounds 1")["converged"], false);
    assert!(fails(&tiny, &line(Array2::ones((0, 2)), "0.5")).contains("no labels"));
    let dense =
        Array2::from_shape_fn((3000, 2), |(row, column)| 1.0 + (row * column) as f32 / 3000.0);
    assert!(fails(&tiny, &line(dense, "0.5 --max-memory 1")).contains("MB"));
}

#[test]
fn mentions_and_labels() {
    let (tiny, line) =
        (Tiny::with_model(), "type --model model --precision f32 --labels own.txt --input m");
    let far = "ran ".repeat(5000);
    let rows = [
        json!({ "text": format!("{far}it barked. {far}"), "start": far.len(), "end": far.len() + 2, "extra": 1 }),
        json!({ "text": "😀\r\n東京 typed [MASK] and </s> [sic]", "start": 3, "end": 5 }),
        json!({ "tokens": ["-LRB-", "it", "-RRB-"], "mentions": [{ "start": 0, "end": 3 }] }),
    ];
    let text = rows.map(|row| format!("{row}\n")).concat();
    tiny.write("own.txt", "animal\ndog\ncat");
    tiny.write("m", &text);
    let clean = succeeds(&tiny, line);
    let names =
        clean.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()["mention"].take());
    assert_eq!(Vec::from_iter(names), ["it", "東京", "( it )"]);
    for (mentions, labels) in
        saved(&tiny, &text).into_iter().zip(saved(&tiny, " animal\ndog\ncat\ndog"))
    {
        tiny.write("m", mentions);
        tiny.write("own.txt", labels);
        let [typed, warnings] = said(&tiny, line);
        assert!(typed == clean && warnings.contains("repeated labels in own.txt: 1 (dog)"));
    }
    tiny.write("m", r#"{"text":"é","start":0,"end":2}"#);
    assert!(fails(&tiny, line).contains("m, line 1: start 0 and end 2"));
    let scores = |marked: &str| {
        command(&tiny, "type --model model --plain --top 3 --json")
            .arg(marked)
            .output()
            .unwrap()
            .stdout
    };
    assert_ne!(scores("[it] barked. it purred."), scores("it barked. [it] purred."));
    assert!(fails(&tiny, "type --model model [it] --device cuda:200").contains("cuda:200"));
}

#[test]
fn checkpoints() {
    let tiny = Tiny::new();
    tiny::write(&tiny.path("old"), true, ["LABEL_0", "LABEL_1", "LABEL_2"]);
    let embed = |name| {
        command(
            &tiny,
            &format!("embed --labels labels.txt --precision f32 --out - --encoder {name}"),
        )
        .output()
        .unwrap()
        .stdout
    };
    assert!(embed("bert").len() > 1000 && embed("bert") == embed("old"));
    tiny.write("domains.json", r#"{"version":1,"domains":[["dog","cat"]]}"#);
    let line = "neighbours --domains domains.json --level 0 --out - --nli";
    assert!(fails(&tiny, &format!("{line} old")).contains("--contradiction"));
    assert_eq!(
        succeeds(&tiny, &format!("{line} old --contradiction label_1")),
        succeeds(&tiny, &format!("{line} bert"))
    );
    std::fs::rename(tiny.path("old/model.safetensors"), tiny.path("old/pytorch_model.bin"))
        .unwrap();
    assert!(fails(&tiny, &format!("{line} old")).contains("save_pretrained"));
}

#[test]
fn scores_and_predictions() {
    let tiny = Tiny::new();
    let rows = |row: fn(Vec<String>) -> Value, sets: &[&str]| {
        sets.iter()
            .map(|set| format!("{}\n", row(set.chars().map(String::from).collect())))
            .collect::<String>()
    };
    let gold = |sets| {
        tiny.write(
            "gold",
            rows(|labels| json!({ "text": "x", "start": 0, "end": 1, "labels": labels }), sets),
        )
    };
    let predicted = |sets| {
        rows(
            |labels| json!({ "types": Vec::from_iter(labels.iter().map(|l| json!({ "label": l, "score": 1 }))) }),
            sets,
        )
    };
    let eval = |bytes: &[u8]| {
        tiny.write("pred", bytes);
        let [scores, warnings] = said(&tiny, "eval --gold gold --pred pred --labels ab --json");
        (serde_json::from_str::<Value>(&scores).unwrap()["macro"].to_string(), warnings)
    };
    tiny.write("ab", "a\nb");
    gold(&["ab", "c", "a", ""]);
    for file in saved(&tiny, &predicted(&["a", "", "abcd", ""])) {
        let (scores, warnings) = eval(&file);
        assert!(scores.starts_with(r#"{"precision":62.5,"recall":50.0,"f1":55.55"#), "{scores}");
        assert!(warnings.contains("no gold label: 1") && warnings.contains("not in the list: 1"));
    }
    assert_eq!(
        eval(predicted(&[""; 4]).as_bytes()).0,
        r#"{"precision":0.0,"recall":0.0,"f1":0.0}"#
    );
    tiny.write("perfect", predicted(&["ab", "c", "a", ""]));
    assert!(
        succeeds(&tiny, "eval --gold gold --pred perfect --against pred")
            .contains("example-F1   +100.00 against")
    );
    gold(&["a"]);
    assert!(fails(&tiny, "eval --gold gold --pred pred").contains("does not line up"));
    for (matrix, cause) in [
        (array![[-3.0, 2.0]], "logits"),
        (array![[0.5, f32::NAN]], "NaN"),
        (array![[0.5]], "1 columns"),
    ] {
        npy::write(&tiny.path("s.npy"), matrix.view()).unwrap();
        assert!(fails(&tiny, "post --scores s.npy --labels ab").contains(cause));
    }
}

#[test]
fn rufes_files() {
    let tiny = Tiny::new();
    tiny.write(
        "clean",
        "r\tm1\t\"Ann\td:0-3\te\tPER;PER.Artist\tNAM\t0.5\nr\tm2\tshe\td:9-11\te\tPER\tPRO\t1\n",
    );
    let clean = succeeds(&tiny, "score --gold clean --system clean --json --details");
    let sheet = "My run;;\nRun;Id;Text;Place;Entity;Types;Kind;Confidence\nr;m1;\"\"\"Ann\";d:0-3;e;\"PER;PER.Artist\";nam;0,5\n;;\nr;m2;she;d:9-11;e;PER;Pro;1";
    for file in saved(&tiny, sheet) {
        tiny.write("saved", file);
        assert_eq!(succeeds(&tiny, "score --gold clean --system saved --json --details"), clean);
    }
}

#[test]
fn knowledge_bases() {
    let (tiny, start) = (Tiny::new(), Instant::now());
    let count = std::sync::atomic::AtomicUsize::new(0);
    let (address, log) = serve(move |_| {
        let body = |kind, value| {
            json!({ "head": { "vars": ["value"] }, "results": { "bindings": [{ "value": { "type": kind, "value": value } }] } }).to_string()
        };
        let (status, body) = match count.fetch_add(1, std::sync::atomic::Ordering::Relaxed) {
            0 => ("429 Busy\r\nretry-after: 2", String::new()),
            1 => ("200 OK", body("uri", "http://kb.example/C")),
            2 => ("200 OK\r\nx-sql-state: S1TAT", body("literal", "part")),
            _ => ("200 OK", body("literal", "=1+1")),
        };
        reply(status, body.len(), body.as_bytes())
    });
    tiny.write("types", "a\"}b");
    let line = format!("enrich --ontology types --endpoint {address} --out rich.tsv");
    assert_eq!(command(&tiny, &line).output().unwrap().status.code(), Some(3));
    assert!(start.elapsed().as_secs() >= 2 && log.lock().unwrap().contains("%22a%5C%22%7Db%22"));
    succeeds(&tiny, &line);
    assert!(
        tiny.read("rich.tsv").ends_with("\t'=1+1\n")
            && tiny.read("rich.mapping.tsv").ends_with("\thttp://kb.example/C\n")
    );
}
