use callsheet_silver::corpus::{Corpus, PASSAGE_TOKENS};

fn load(files: &[(&str, &[u8])]) -> callsheet_silver::Result<Corpus> {
    let folder = tempfile::tempdir().unwrap();
    files
        .iter()
        .for_each(|(name, bytes)| std::fs::write(folder.path().join(name), bytes).unwrap());
    Corpus::load(folder.path())
}

#[test]
fn passages_fit_and_lose_nothing() {
    let rows: String = (0..300)
        .map(|row| format!("| plan{row} | {row} |\n"))
        .collect();
    let table = format!("# Fees\n\n| Plan | Fee |\n{rows}");
    let (unbroken, unspaced) = ("word ".repeat(5000), "还款日期".repeat(2000));
    let corpus = load(&[
        ("a.md", table.as_bytes()),
        ("b.txt", unbroken.as_bytes()),
        ("c.md", unspaced.as_bytes()),
    ])
    .unwrap();
    assert!(
        corpus
            .passages
            .iter()
            .all(|passage| passage.text.len() <= 3 * PASSAGE_TOKENS)
    );
    let count = |text| {
        corpus
            .passages
            .iter()
            .map(|passage| passage.text.matches(text).count())
            .sum::<usize>()
    };
    assert_eq!(
        [count("| plan"), count("word"), count("还")],
        [300, 5000, 2000]
    );
    assert!(
        corpus
            .search("plan299")
            .next()
            .unwrap()
            .text
            .starts_with("# Fees\n| Plan | Fee |\n")
    );
}

#[test]
fn a_citation_may_be_respelled_but_not_renumbered() {
    let page = b"<title>x</title><script>secret()</script><h1>Fees</h1><p>It is <b>2%</b>.";
    let corpus = load(&[
        ("Late-Payment.html", page),
        ("policy-2025.md", b"Old."),
        ("logo.png", b""),
    ])
    .unwrap();
    for name in [
        "Late-Payment.html",
        "docs/late_payment",
        "late-paymnt.md#fees",
    ] {
        assert_eq!(
            corpus.document(name).unwrap().text,
            "# Fees\n\nIt is **2%**."
        );
    }
    assert!(corpus.document("policy-2026.md").is_none());
    assert_eq!(corpus.skipped, ["logo.png"]);
}

#[cfg(feature = "office")]
mod office {
    use super::load;

    /// A page for each content stream.
    fn pdf(pages: &[&str]) -> Vec<u8> {
        let kids: String = (0..pages.len())
            .map(|page| format!("{} 0 R ", 5 + 2 * page))
            .collect();
        let mut objects = vec![
            "<</Type/Catalog/Pages 2 0 R>>".to_owned(),
            format!("<</Type/Pages/Kids[{kids}]/Count {}>>", pages.len()),
            "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>".to_owned(),
            "<</Type/XObject/Subtype/Image/Width 1000/Height 1000/ColorSpace/DeviceGray/BitsPerComponent 8/Length 1>>\nstream\nx\nendstream".to_owned(),
        ];
        for content in pages {
            let resources = if content.contains("/I Do") {
                "/XObject<</I 4 0 R>>"
            } else {
                "/Font<</F 3 0 R>>"
            };
            let next = objects.len() + 2;
            objects.push(format!("<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<<{resources}>>/Contents {next} 0 R>>"));
            objects.push(format!(
                "<</Length {}>>\nstream\n{content}\nendstream",
                content.len()
            ));
        }
        let (mut file, mut table) = ("%PDF-1.4\n".to_owned(), String::new());
        for (object, number) in objects.iter().zip(1..) {
            table += &format!("{:010} 00000 n \n", file.len());
            file += &format!("{number} 0 obj\n{object}\nendobj\n");
        }
        let (size, start) = (objects.len() + 1, file.len());
        format!("{file}xref\n0 {size}\n0000000000 65535 f \n{table}trailer\n<</Size {size}/Root 1 0 R>>\nstartxref\n{start}\n%%EOF\n").into()
    }

    const TEXT: &str = "BT /F 12 Tf 72 700 Td (The grace period is 3 days.) Tj 0 -14 Td (After it a fee is charged.) Tj \
        0 -14 Td (It is charged once.) Tj ET";

    const DOCX: &str = r#"
import io, sys, zipfile
file = io.BytesIO()
with zipfile.ZipFile(file, "w") as docx:
    docx.writestr("word/document.xml", '<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"><w:body><w:p><w:r><w:t>The fee is 25 shillings.</w:t></w:r></w:p></w:body></w:document>')
sys.stdout.buffer.write(file.getvalue())
"#;

    #[test]
    fn pdf_and_docx_are_read() {
        let docx = std::process::Command::new("python3")
            .args(["-c", DOCX])
            .output()
            .unwrap()
            .stdout;
        let corpus = load(&[("a.pdf", &pdf(&[TEXT])), ("b.DOCX", &docx)]).unwrap();
        assert!(corpus.document("a.pdf.md").unwrap().mentions("3 days"));
        assert!(
            corpus
                .document("b.DOCX.md")
                .unwrap()
                .mentions("25 shillings")
        );
    }

    #[test]
    fn scanned_pages_and_damaged_files_are_named() {
        let scanned = pdf(&[TEXT, "612 0 0 792 0 0 cm /I Do"]);
        let message = load(&[("a.pdf", &scanned), ("b.docx", b"not a zip")])
            .err()
            .unwrap()
            .to_string();
        assert!(
            message.contains("a.pdf: these pages have no text: 2.")
                && message.contains("b.docx: cannot read it"),
            "{message}"
        );
    }
}
