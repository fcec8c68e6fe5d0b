//! YAML events to nodes, with anchors and merge keys resolved.

use std::collections::{HashMap, HashSet};

use granit_parser::{Event, Parser, ScalarStyle};

use super::node::{Entry, Kind, Node};
use super::slips::slip;
use super::{MAX_DEPTH, Syntax};

/// How much aliases may copy in one file, counting a node or a byte as one.
const MAX_ALIASED: usize = 20_000_000;
const NODE_COST: usize = 8;

/// A list or map that is not closed yet. A map's keys and values alternate in `children`.
struct Open {
    line: usize,
    anchor: usize,
    children: Vec<Node>,
}

/// Calls `each` with every document that is not empty. Values that were likely cut short go to `slips`.
pub(super) fn parse(
    text: &str,
    each: &mut dyn FnMut(Node),
    slips: &mut Vec<Syntax>,
) -> Result<(), Syntax> {
    let mut open: Vec<Open> = Vec::new();
    let mut anchors: HashMap<usize, Node> = HashMap::new();
    let mut copied = 0;
    let mut after_scalar = "";
    for event in Parser::new_from_str(text) {
        let (event, span) = event.map_err(|error| Syntax {
            line: error.marker().line(),
            message: format!("this is not valid YAML: {}", error.info()),
        })?;
        let line = span.start.line();
        let fail = |message: String| Syntax { line, message };
        let too_deep = || {
            fail(format!(
                "lists and maps are nested more than {MAX_DEPTH} deep"
            ))
        };
        let (node, anchor) = match event {
            Event::Scalar {
                value,
                style,
                anchor_id,
                tag,
                ..
            } => {
                let is_plain = matches!(style, ScalarStyle::Plain { .. });
                let quoted = !is_plain || tag.is_some_and(|tag| tag.is_yaml_core_schema_tag("str"));
                // A value that is all comment, as in `answer: #4`, has no place but after its key.
                let rest = if is_plain && (value.is_empty() || span.is_empty()) {
                    std::mem::take(&mut after_scalar)
                        .strip_prefix(':')
                        .unwrap_or_default()
                } else {
                    after_scalar = span
                        .end
                        .byte_offset()
                        .and_then(|end| text.get(end..))
                        .unwrap_or_default();
                    after_scalar
                };
                if is_plain {
                    slips.extend(slip(&value, rest).map(fail));
                }
                let kind = if quoted {
                    Kind::Text(value.into_owned())
                } else {
                    Kind::Bare(value.into_owned())
                };
                (Node { line, kind }, anchor_id)
            }
            Event::SequenceStart { anchor_id, .. } | Event::MappingStart { anchor_id, .. } => {
                if open.len() == MAX_DEPTH {
                    return Err(too_deep());
                }
                open.push(Open {
                    line,
                    anchor: anchor_id,
                    children: Vec::new(),
                });
                continue;
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                let Some(Open {
                    line,
                    anchor,
                    children,
                }) = open.pop()
                else {
                    continue;
                };
                let kind = if matches!(event, Event::SequenceEnd { .. }) {
                    Kind::List(children)
                } else {
                    map(children)?
                };
                (Node { line, kind }, anchor)
            }
            Event::Alias { anchor_id, .. } => {
                let node = anchors
                    .get(&anchor_id)
                    .ok_or_else(|| fail("this alias is inside its own anchor".into()))?;
                let (size, depth) = measure(node);
                copied += size;
                if open.len() + depth > MAX_DEPTH {
                    return Err(too_deep());
                }
                if copied > MAX_ALIASED {
                    return Err(fail(
                        "aliases in this file expand to more than 20 MB".into(),
                    ));
                }
                (
                    Node {
                        line,
                        kind: node.kind.clone(),
                    },
                    0,
                )
            }
            _ => continue,
        };
        if anchor != 0 {
            anchors.insert(anchor, node.clone());
        }
        match open.last_mut() {
            Some(parent) => parent.children.push(node),
            None if node.is_null() => {}
            None => each(node),
        }
    }
    Ok(())
}

fn map(children: Vec<Node>) -> Result<Kind, Syntax> {
    let (mut entries, mut merged) = (Vec::with_capacity(children.len() / 2), Vec::new());
    let mut children = children.into_iter();
    while let (Some(Node { line, kind }), Some(value)) = (children.next(), children.next()) {
        match kind {
            Kind::Bare(key) if key == "<<" => match value.kind {
                Kind::List(maps) => merged.extend(maps),
                _ => merged.push(value),
            },
            Kind::Bare(key) | Kind::Text(key) => entries.push(Entry { key, line, value }),
            _ => {
                return Err(Syntax {
                    line,
                    message: "a key must be text; quote text that starts with `{`".into(),
                });
            }
        }
    }
    reject_repeated_keys(&entries)?;
    if merged.is_empty() {
        return Ok(Kind::Map(entries));
    }
    let mut keys: HashSet<String> = entries.iter().map(|entry| entry.key.clone()).collect();
    for Node { line, kind } in merged {
        let Kind::Map(inherited) = kind else {
            return Err(Syntax {
                line,
                message: "`<<` takes a map".into(),
            });
        };
        entries.extend(
            inherited
                .into_iter()
                .filter(|entry| keys.insert(entry.key.clone())),
        );
    }
    Ok(Kind::Map(entries))
}

pub(super) fn reject_repeated_keys(entries: &[Entry]) -> Result<(), Syntax> {
    let mut seen = HashSet::with_capacity(entries.len());
    match entries
        .iter()
        .find(|entry| !seen.insert(entry.key.as_str()))
    {
        Some(Entry { key, line, .. }) => Err(Syntax {
            line: *line,
            message: format!("the key `{key}` is given twice"),
        }),
        None => Ok(()),
    }
}

/// A node's size and depth.
fn measure(node: &Node) -> (usize, usize) {
    let add = |(size, depth): (usize, usize), (key, child): (usize, &Node)| {
        let (child_size, child_depth) = measure(child);
        (size + key + child_size, depth.max(child_depth + 1))
    };
    match &node.kind {
        Kind::Text(text) | Kind::Bare(text) | Kind::Cell(text, _) => (NODE_COST + text.len(), 0),
        Kind::List(items) => items.iter().map(|item| (0, item)).fold((NODE_COST, 1), add),
        Kind::Map(entries) => entries
            .iter()
            .map(|entry| (entry.key.len(), &entry.value))
            .fold((NODE_COST, 1), add),
    }
}
