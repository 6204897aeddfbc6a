//! Ontologies as people keep them.

use ufet_core::Class;
use ufet_retrieve::{Ontology, Result};

fn load(text: &str) -> Result<Ontology> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    Ontology::load(&file)
}

fn summary(ontology: &Ontology) -> Vec<String> {
    let labels = ontology.labels();
    let line = |id| {
        format!(
            "{} ({}) {}: {:?}",
            labels.name(id),
            labels.words(id),
            ontology.definition(id).replace('\n', " "),
            ontology.examples(id)
        )
    };
    labels.ids().map(line).collect()
}

#[test]
fn tables_and_workbooks_give_the_same_ontology() {
    let expected = [
        r#"PER (person) A human being, "real" or not: ["Ann Lee", "Bo"]"#,
        "PER.Artist (painter) : []",
        r#"VEH (vehicle) : ["747"]"#,
    ];
    let workbook = Ontology::load("tests/fixtures/ontology.xlsx").unwrap();
    assert_eq!(summary(&workbook), expected);
    for table in [
        "Our types,,,\r\n,,,\r\nEXAMPLES,Type,Description,Phrase\r\n\"Ann Lee, Bo\",PER,\"A human being,\r\n\"\"real\"\" or not\",\r\n,PER.Artist,,painter\r\n747,VEH,,\r\n",
        "Level 1;Level 2;Phrase;Definition;Example\nPER;;;\"A human being, \"\"real\"\" or not\";Ann Lee\n;;;;Bo\n;Artist;painter\nVEH;n/a;;;747\n",
    ] {
        assert_eq!(summary(&load(table).unwrap()), expected);
    }
    let folder = tempfile::tempdir().unwrap();
    for path in ["a.tsv", "a.csv"].map(|name| folder.path().join(name)) {
        workbook.save(&path).unwrap();
        assert_eq!(summary(&Ontology::load(&path).unwrap()), expected);
    }
}

#[test]
fn a_list_may_be_dotted_or_slashed() {
    for list in [
        "type\nperson\nperson/head_of_state\nname",
        "/person\n/person/head_of_state\n/name",
        "PER\nPER.HeadOfState\nX\tname",
    ] {
        let ontology = load(list).unwrap();
        let (labels, last) = (ontology.labels(), ufet_core::LabelId(1));
        assert_eq!(labels.phrases(), ["person", "head of state", "name"]);
        assert_eq!((ontology.branch(last).0, ontology.class(last)), (0, Some(Class::Person)));
    }
}

#[test]
fn a_fault_is_named() {
    for (text, cause) in [
        ("PER,a,b\nORG,c,d", "line 1: a table needs a header"),
        ("type,definition\nPER,\"never closed\nORG,x", "line 2: a quote is never closed"),
        ("{\"types\": []}", "JSON"),
        ("PK\x03\x04 broken", "xlsx"),
        ("\n", "no labels"),
    ] {
        let found = load(text).unwrap_err().to_string();
        assert!(found.contains(cause), "{found}");
    }
}

#[test]
#[ignore = "needs UFET_DATA"]
fn the_aida_ontology_reads_the_same_from_its_workbook_and_its_table() {
    let folder = std::path::PathBuf::from(std::env::var_os("UFET_DATA").unwrap()).join("aida");
    for ontology in
        ["ontology.xlsx", "entities.tab"].map(|name| Ontology::load(folder.join(name)).unwrap())
    {
        let labels = ontology.labels();
        let mayor = labels.id("PER.Politician.Mayor").unwrap();
        assert_eq!(
            Vec::from_iter(labels.lineage(mayor).map(|id| labels.words(id))),
            ["mayor", "politician", "person"]
        );
        assert!(labels.len() > 150 && !ontology.definition(mayor).is_empty());
    }
}
