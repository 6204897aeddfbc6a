//! Vector files as they are found in the wild.

use std::io::{Cursor, Write};

use ndarray::{Array2, ShapeBuilder, array};
use ndarray_npy::WriteNpyExt;
use ufet_core::{LabelId, LabelSet};
use ufet_embed::{LabelVectors, Result, similarity};

fn load(bytes: impl AsRef<[u8]>, labels: &[&str]) -> Result<LabelVectors> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("vectors");
    std::fs::write(&path, bytes).unwrap();
    LabelVectors::load(path, &LabelSet::new(labels).unwrap())
}

fn matrix(bytes: impl AsRef<[u8]>, labels: &[&str]) -> Array2<f32> {
    load(bytes, labels).unwrap().matrix().to_owned()
}

fn binary(end: &str) -> Vec<u8> {
    let row = |word: &str, vector: [f32; 2]| {
        [word.as_bytes(), b" ", vector.map(f32::to_le_bytes).as_flattened(), end.as_bytes()]
            .concat()
    };
    [b"2 2\n".to_vec(), row("cat", [1.0, 2.0]), row("dog", [3.0, -0.5])].concat()
}

fn npy(matrix: &impl WriteNpyExt) -> Vec<u8> {
    let mut bytes = Vec::new();
    matrix.write_npy(&mut bytes).unwrap();
    bytes
}

#[test]
fn every_format_gives_the_same_vectors() {
    let (text, expected) = ("cat 1 2\ndog 3 -5e-1\n", array![[1.0_f32, 2.0], [3.0, -0.5]]);
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    gzip.write_all(text.as_bytes()).unwrap();
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file("glove.txt", zip::write::SimpleFileOptions::default()).unwrap();
    zip.write_all(text.as_bytes()).unwrap();
    let raw: Vec<u8> = expected.iter().flat_map(|value| value.to_le_bytes()).collect();
    let view =
        safetensors::tensor::TensorView::new(safetensors::Dtype::F32, vec![2, 2], &raw).unwrap();
    let files = [
        text.into(),
        format!("2 2\n{text}").into(),
        format!("\u{feff}2 2\r\n{}", text.replace(' ', "\t").replace('\n', " \r\n")).into(),
        gzip.finish().unwrap(),
        zip.finish().unwrap().into_inner(),
        binary(""),
        binary("\n"),
        npy(&expected),
        npy(&Array2::from_shape_vec((2, 2).f(), vec![1.0_f64, 3.0, 2.0, -0.5]).unwrap()),
        safetensors::serialize([("vectors", view)], None).unwrap(),
    ];
    for file in files {
        assert_eq!(matrix(file, &["cat", "dog"]), expected);
    }
}

#[test]
fn the_last_fields_are_the_vector() {
    for first in [". . . 0.1 0.2", "at a@b.org 1 2", "at\u{a0}home 1 2", "\u{a0} 1 2", "at 66 1 2"]
    {
        assert_eq!(
            matrix(format!("{first}\nat 5 6\nin 7 8\n{first}\nin 0 0\n"), &["at"]),
            array![[5.0, 6.0]]
        );
    }
}

#[test]
fn repeats_and_broken_words_are_counted() {
    let vectors = load(b"cat 1 2\ncaf\xc3 0 1\ncat 3 4\n", &["cat"]).unwrap();
    assert_eq!(vectors.matrix(), array![[1.0, 2.0]]);
    assert_eq!((vectors.coverage().repeated_words, vectors.coverage().undecodable_words), (1, 1));
}

#[test]
fn labels_match_however_they_are_spelt() {
    let labels =
        ["coffee_pot", "coffee pot", "Coffee-Pot", "/thing/coffee_pot", "café", "apple", "chat"];
    for prefix in ["", "/c/en/"] {
        let file = format!("{prefix}coffee_pot 1\ncafe\u{301} 2\nApple 3\napple 4\n/c/fr/chat 5\n");
        assert_eq!(matrix(file, &labels).column(0).to_vec(), [1.0, 1.0, 1.0, 1.0, 2.0, 4.0, 0.0]);
    }
}

#[test]
fn faults_are_named() {
    let cases: [(Vec<u8>, &str); 9] = [
        ("cat 1 2\nx 1 2\ny 1\n".into(), "line 3: expected a word and 2 numbers"),
        ("cat 1 2\nx NaN 2\n".into(), "line 2: expected a number"),
        ("cat 1 2\nx 1  \n".into(), "line 2"),
        ("1000000000000 2\ncat 1 2\n".into(), "truncated"),
        ("1 1\ncat 1 2\ndog 3 4\n".into(), "header says 1 dimensions"),
        (binary("")[..20].into(), "truncated"),
        (793_712_314_u32.to_le_bytes().into(), ".vec"),
        (npy(&Array2::<f32>::ones((3, 2))), "3 rows, and there are 1 labels"),
        ("dog 1 2\n".into(), "no label has a vector"),
    ];
    for (file, cause) in cases {
        let found = load(file, &["cat"]).unwrap_err().to_string();
        assert!(found.contains(cause) && found.contains("vectors"), "{found}");
    }
}

#[test]
fn nearest_labels_leave_out_the_label_and_the_uncovered() {
    let vectors = load("a 1 0\nb 3 4\nc 0 1\n", &["a", "none", "b", "c"]).unwrap();
    let ids: Vec<Vec<u32>> =
        vectors.nearest(5).iter().map(|n| n.iter().map(|n| n.0.0).collect()).collect();
    assert_eq!(ids, [vec![2, 3], vec![], vec![3, 0], vec![2, 0]]);
    assert_eq!(vectors.similarity(LabelId(0), LabelId(2)), 0.6);
}

#[test]
fn tiled_search_equals_plain_search() {
    let keys =
        Array2::from_shape_fn((2500, 7), |(row, column)| ((row * 7 + column) as f32).powi(2).sin());
    let queries = keys.slice(ndarray::s![..600, ..]);
    let wide = Array2::from_shape_fn((3, 40), |(row, column)| (row + column) as f32);
    let found = similarity::extremes(wide.slice(ndarray::s![..1, ..]), wide.view(), None, 1);
    assert_eq!((&found[0].largest[..], found[0].least), (&[(2, 22_100.0)][..], 20_540.0));
    for (query, found) in
        queries.rows().into_iter().zip(similarity::nearest(queries, keys.view(), None, 3))
    {
        let mut all: Vec<f32> = keys.rows().into_iter().map(|key| key.dot(&query)).collect();
        assert!(found.iter().all(|&(key, product)| (all[key] - product).abs() < 1e-5));
        all.sort_by(|a, b| b.total_cmp(a));
        assert!((all[2] - found[2].1).abs() < 1e-5);
    }
}

#[cfg(feature = "linalg")]
#[test]
fn pca_finds_the_line_and_lle_the_midpoint() {
    let vectors = load("a 3 4\nb 6 8\nc 9 12\n", &["a", "b", "c"]).unwrap();
    let projected = ufet_embed::pca(vectors.matrix(), 1).unwrap();
    assert!(
        projected.iter().zip([-5.0, 0.0, 5.0]).all(|(a, b)| (a - b).abs() < 1e-5),
        "{projected}"
    );
    assert!(ufet_embed::pca(vectors.matrix(), 3).is_err());
    let weights = &ufet_embed::lle_weights(&vectors, 2).unwrap()[1];
    assert!(weights.len() == 2 && weights.iter().all(|(_, weight)| (weight - 0.5).abs() < 1e-5));
}
