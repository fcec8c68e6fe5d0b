//! YAML events to nodes, with anchors and merge keys resolved.

use std::collections::{BTreeMap, HashMap, HashSet};

use granit_parser::{Event, Parser, ScalarStyle, Span};

use super::lost_text::{UNUSED_ANCHOR, cut_by_tag, cut_short};
use super::node::{
    Content, Entry, MAX_DEPTH, Node, RECORDS_AT_ONCE, SyntaxError, TopLists, reject_repeated_keys,
};

/// How many bytes the aliases of one file may copy. A few nested ones could otherwise fill memory.
const MAX_ALIASED: usize = 20_000_000;
/// What a node counts as, beside its text.
const NODE_COST: usize = 8;

/// The parser's id for the anchor of a node that has none.
const NO_ANCHOR: usize = 0;

/// A list or map that is not closed yet. A map's keys and values alternate in `children`.
struct OpenCollection {
    line: usize,
    anchor: usize,
    is_list: bool,
    children: Vec<Node>,
}

/// Calls `each` with every document that is not empty. Values that YAML likely reads as less
/// than was typed are added to `lost_text`.
pub(super) fn parse(
    text: &str,
    top_lists: TopLists,
    each: &mut dyn FnMut(Node),
    lost_text: &mut Vec<SyntaxError>,
) -> Result<(), SyntaxError> {
    let mut tree = TreeBuilder::default();
    let mut following = FollowingText {
        text,
        after_last_scalar: "",
    };
    // The lines of the unquoted values whose anchor no alias has used yet, by the anchor's id.
    let mut unused_anchors = BTreeMap::new();
    for event in Parser::new_from_str(text) {
        let (event, span) = event.map_err(|error| {
            let message = format!("this is not valid YAML: {}", error.info());
            SyntaxError::new(error.marker().line(), message)
        })?;
        let line = span.start.line();
        let (node, anchor) = match event {
            Event::Scalar {
                value,
                style,
                anchor_id,
                tag,
                ..
            } => {
                let is_plain = matches!(style, ScalarStyle::Plain { .. });
                let rest = if is_plain && (value.is_empty() || span.is_empty()) {
                    following.after_key()
                } else {
                    following.after_scalar(&span)
                };
                if is_plain && let Some(message) = cut_short(&value, rest) {
                    lost_text.push(SyntaxError::new(line, message));
                }
                if let Some(message) = tag.as_deref().and_then(cut_by_tag) {
                    lost_text.push(SyntaxError::new(line, message));
                }
                if is_plain && anchor_id != NO_ANCHOR {
                    unused_anchors.insert(anchor_id, line);
                }
                let is_tagged_as_text = tag.is_some_and(|tag| tag.is_yaml_core_schema_tag("str"));
                let content = if is_plain && !is_tagged_as_text {
                    Content::Bare(value.into_owned())
                } else {
                    Content::Text(value.into_owned())
                };
                (Node { line, content }, anchor_id)
            }
            Event::SequenceStart { anchor_id, .. } | Event::MappingStart { anchor_id, .. } => {
                let is_list = matches!(event, Event::SequenceStart { .. });
                tree.open_collection(line, anchor_id, is_list)?;
                continue;
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                let Some(OpenCollection {
                    line,
                    anchor,
                    is_list,
                    children,
                }) = tree.open.pop()
                else {
                    continue;
                };
                let content = if is_list {
                    Content::List(children)
                } else {
                    map_of(children)?
                };
                (Node { line, content }, anchor)
            }
            Event::Alias { anchor_id, .. } => {
                unused_anchors.remove(&anchor_id);
                (tree.copy_anchored(line, anchor_id)?, NO_ANCHOR)
            }
            _ => continue,
        };
        if anchor != NO_ANCHOR {
            tree.anchored.insert(anchor, node.clone());
        }
        if let Some(parent) = tree.open.last_mut() {
            parent.children.push(node);
        } else if !node.is_null() {
            each(node);
        }
        if top_lists == TopLists::InPieces
            && let [top] = tree.open.as_mut_slice()
            && top.is_list
            && top.anchor == NO_ANCHOR
            && top.children.len() == RECORDS_AT_ONCE
        {
            each(Node {
                line: top.line,
                content: Content::List(std::mem::take(&mut top.children)),
            });
        }
    }
    for line in unused_anchors.into_values() {
        lost_text.push(SyntaxError::new(line, UNUSED_ANCHOR));
    }
    Ok(())
}

/// What must be remembered between one event and the next to build the tree.
#[derive(Default)]
struct TreeBuilder {
    /// The collections around the next node, the outermost first.
    open: Vec<OpenCollection>,
    /// The nodes that aliases may copy, by the id of their anchor.
    anchored: HashMap<usize, Node>,
    bytes_copied: usize,
}

impl TreeBuilder {
    fn open_collection(
        &mut self,
        line: usize,
        anchor: usize,
        is_list: bool,
    ) -> Result<(), SyntaxError> {
        if self.open.len() == MAX_DEPTH {
            return Err(SyntaxError::too_deep(line));
        }
        self.open.push(OpenCollection {
            line,
            anchor,
            is_list,
            children: Vec::new(),
        });
        Ok(())
    }

    /// The node that an alias on this line stands for.
    fn copy_anchored(&mut self, line: usize, anchor: usize) -> Result<Node, SyntaxError> {
        let Some(node) = self.anchored.get(&anchor) else {
            return Err(SyntaxError::new(
                line,
                "this alias is inside its own anchor",
            ));
        };
        if self.open.len() + depth(node) > MAX_DEPTH {
            return Err(SyntaxError::too_deep(line));
        }
        self.bytes_copied += size(node);
        if self.bytes_copied > MAX_ALIASED {
            let message = "aliases in this file expand to more than 20 MB";
            return Err(SyntaxError::new(line, message));
        }
        Ok(Node {
            line,
            content: node.content.clone(),
        })
    }
}

/// Finds the text that follows each scalar in the file.
struct FollowingText<'a> {
    text: &'a str,
    after_last_scalar: &'a str,
}

impl<'a> FollowingText<'a> {
    fn after_scalar(&mut self, span: &Span) -> &'a str {
        let rest = span.end.byte_offset().and_then(|end| self.text.get(end..));
        self.after_last_scalar = rest.unwrap_or_default();
        self.after_last_scalar
    }

    /// A value that is all comment, as in `answer: #4`, has no place of its own in the file. What
    /// follows it is what follows its key's colon.
    fn after_key(&mut self) -> &'a str {
        let after_key = std::mem::take(&mut self.after_last_scalar);
        after_key.strip_prefix(':').unwrap_or_default()
    }
}

/// Makes a map of alternating keys and values, and adds the entries that `<<` merges into it.
fn map_of(children: Vec<Node>) -> Result<Content, SyntaxError> {
    let mut entries = Vec::with_capacity(children.len() / 2);
    let mut merged = Vec::new();
    let mut children = children.into_iter();
    while let (Some(Node { line, content }), Some(value)) = (children.next(), children.next()) {
        match content {
            Content::Bare(key) if key == "<<" => match value.content {
                Content::List(maps) => merged.extend(maps),
                _ => merged.push(value),
            },
            Content::Bare(key) | Content::Text(key) => entries.push(Entry { key, line, value }),
            _ => {
                let message = "a key must be text; quote text that starts with `{`";
                return Err(SyntaxError::new(line, message));
            }
        }
    }
    reject_repeated_keys(&entries)?;
    if merged.is_empty() {
        return Ok(Content::Map(entries));
    }
    let mut keys: HashSet<String> = entries.iter().map(|entry| entry.key.clone()).collect();
    for Node { line, content } in merged {
        let Content::Map(inherited) = content else {
            return Err(SyntaxError::new(line, "`<<` takes a map"));
        };
        for entry in inherited {
            if keys.insert(entry.key.clone()) {
                entries.push(entry);
            }
        }
    }
    Ok(Content::Map(entries))
}

/// Roughly how many bytes a copy of the node takes.
fn size(node: &Node) -> usize {
    let inside: usize = match &node.content {
        Content::Text(text) | Content::Bare(text) | Content::Cell(text, _) => text.len(),
        Content::List(items) => items.iter().map(size).sum(),
        Content::Map(entries) => entries
            .iter()
            .map(|entry| entry.key.len() + size(&entry.value))
            .sum(),
    };
    NODE_COST + inside
}

/// How many lists and maps are nested in the node, itself included.
fn depth(node: &Node) -> usize {
    let deepest_child = match &node.content {
        Content::List(items) => items.iter().map(depth).max(),
        Content::Map(entries) => entries.iter().map(|entry| depth(&entry.value)).max(),
        _ => return 0,
    };
    1 + deepest_child.unwrap_or(0)
}
