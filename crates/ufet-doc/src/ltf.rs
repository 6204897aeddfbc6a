//! The LDC's LTF: XML whose segments give their places in the raw text.

use serde::Deserialize;

use crate::Document;

#[derive(Deserialize)]
#[serde(rename_all = "UPPERCASE")]
struct File {
    doc: Vec<Doc>,
}

#[derive(Deserialize)]
struct Doc {
    #[serde(rename = "@id")]
    id: String,
    #[serde(rename = "TEXT")]
    text: Text,
}

#[derive(Deserialize)]
struct Text {
    #[serde(rename = "SEG", default)]
    segments: Vec<Segment>,
}

#[derive(Deserialize)]
struct Segment {
    #[serde(rename = "@start_char")]
    start: usize,
    #[serde(rename = "ORIGINAL_TEXT")]
    text: String,
}

/// Each document's raw text, with line ends for what lay between its segments.
pub(crate) fn read(xml: &str) -> Result<Vec<Document>, String> {
    let file: File =
        quick_xml::de::from_str(xml).map_err(|e| format!("not a whole LTF file: {e}"))?;
    let mut room = Document::MAX_BYTES;
    let document = |Doc { id, text: Text { segments } }| {
        let (mut text, mut length) = (String::new(), 0);
        for Segment { start, text: segment } in segments {
            let gap = start.checked_sub(length).filter(|&gap| gap <= room).ok_or_else(|| {
                format!("the segment at character {start} of {id} does not follow the one before")
            })?;
            room -= gap;
            length = start + segment.chars().count();
            text.extend([&"\n".repeat(gap), &segment].map(String::as_str));
        }
        Ok(Document { id, text })
    };
    file.doc.into_iter().map(document).collect()
}
