//! Cutting documents into passages.

use callsheet_text::split_into_passages;

#[test]
fn each_part_of_a_long_table_repeats_its_heading_and_header() {
    let rows: Vec<String> = (0..300)
        .map(|row| format!("| plan {row} | {row} euros |"))
        .collect();
    let document = format!("# Fees\n| Plan | Fee |\n{}", rows.join("\n"));
    for limit in [1800, 2400] {
        let mut found = Vec::new();
        let passages = split_into_passages(&document, limit);
        assert!(passages.len() > 1);
        for passage in &passages {
            assert!(passage.len() <= limit);
            found.extend(
                passage
                    .strip_prefix("# Fees\n| Plan | Fee |\n")
                    .unwrap()
                    .lines(),
            );
        }
        assert_eq!(found, rows);
    }
}

#[test]
fn a_line_with_no_spaces_is_cut_between_characters_whatever_the_limit() {
    let line = "語".repeat(2000);
    for limit in [0, 1, 1800] {
        assert_eq!(split_into_passages(&line, limit).concat(), line);
    }
}
