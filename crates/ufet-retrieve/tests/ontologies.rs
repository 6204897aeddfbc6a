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
fn titles_and_other_headings_are_understood() {
    for table in [
        "Entity,Examples\nDrug,aspirin; codeine",
        "Labels\nKind of thing,Example 1,Example 2\nDrug,aspirin,codeine",
        "# ours\ntype,examples\nDrug,aspirin,codeine",
    ] {
        assert_eq!(summary(&load(table).unwrap()), [r#"Drug (drug) : ["aspirin", "codeine"]"#]);
    }
    let names = |text: &str| load(text).unwrap().labels().names().join(" ");
    for list in [
        "My ontology\nPER\nPER.Artist",
        "Entity types\nLabel\nPER\nPER.Artist",
        "type,subtype\nPER,Artist",
    ] {
        assert_eq!(names(list), "PER PER.Artist");
    }
    assert_eq!(names("type\tdefinition\nA\t\"Smart\" 55\" screens\nB\t12\" ones"), "A B");
    let coded = load("id,type,definition\n1,T1,A city or town\n2,PER,Any human").unwrap();
    assert!(coded.labels().phrases() == ["city", "person"] && coded.ignored_columns() == ["id"]);
}

#[test]
fn a_fault_is_named() {
    for (text, cause) in [
        ("PER,a,b\nORG,c,d", "line 1: a table needs a header"),
        ("type,definition\nPER,\"never closed\nORG,x", "line 2: a quote is never closed"),
        ("{\"types\": []}", "JSON"),
        ("PK\x03\x04 broken", "xlsx"),
        ("\n", "no labels"),
        ("PER, ORG", "one type a line"),
        ("1,person\n2,place", "found \"1\""),
        ("type,definition\nPER,one, two", "line 2: this row has more cells"),
        ("name,parent\nPER,\nArtist,PER", "PER.Artist"),
    ] {
        let found = load(text).unwrap_err().to_string();
        assert!(found.contains(cause), "{found}");
    }
}

#[test]
#[ignore = "needs UFET_DATA"]
fn the_aida_ontology_reads_the_same_from_its_workbook_and_its_table() {
    let folder = std::path::PathBuf::from(std::env::var_os("UFET_DATA").unwrap()).join("aida");
    // The table was saved in a Windows code page.
    let fault = Ontology::load(folder.join("entities.tab")).unwrap_err().to_string();
    assert!(fault.contains("line 138: this is not UTF-8 text"), "{fault}");
    let table =
        load(&String::from_utf8_lossy(&std::fs::read(folder.join("entities.tab")).unwrap()));
    for ontology in [table, Ontology::load(folder.join("ontology.xlsx"))].map(Result::unwrap) {
        let labels = ontology.labels();
        let mayor = labels.id("PER.Politician.Mayor").unwrap();
        assert_eq!(
            Vec::from_iter(labels.lineage(mayor).map(|id| labels.words(id))),
            ["mayor", "politician", "person"]
        );
        assert!(labels.len() > 150 && !ontology.definition(mayor).is_empty());
    }
}
