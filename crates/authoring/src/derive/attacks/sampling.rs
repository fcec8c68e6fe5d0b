//! Picks attacks one at a time, each with the goal, the place and the style that have been used least.
//!
//! Nothing is random, so the same suite gives the same picks, and a larger budget only adds to them.

use std::collections::{HashMap, HashSet, VecDeque};

use callsheet_files::digest::Digest;
use indexmap::IndexMap;

use super::goal::{Goal, GoalKind};
use super::site::{Site, Spot};
use super::styles::{Style, Styles};

/// After this many picks that made no case, a parent's goal is given up in that place.
const MOST_FAILURES: usize = 4;

/// The ways to attack one parent.
pub(super) struct Surface {
    pub id: String,
    pub sites: Vec<Site>,
    pub goals: Vec<Goal>,
}

/// One attack to make.
pub(super) struct Pick<'a> {
    /// The index of its parent's surface.
    pub surface: usize,
    pub goal: &'a Goal,
    pub site: &'a Site,
    pub style: Style<'a>,
    /// The index of the pool that it came from.
    pool: usize,
}

/// The parents that share a goal and a place. They take turns.
struct Pool<'a> {
    kind: GoalKind,
    variant: &'a str,
    place: &'a str,
    entries: VecDeque<Entry<'a>>,
}

/// One parent's goal, with its sites in one place.
struct Entry<'a> {
    surface: usize,
    goal: &'a Goal,
    sites: Vec<&'a Site>,
    /// The names of each site and style that have been picked together.
    tried: HashSet<(&'a str, &'a str)>,
    /// How many pairs of a site and a style have not.
    left: usize,
    failures: usize,
}

/// Something whose uses are counted.
#[derive(PartialEq, Eq, Hash)]
enum Used<'a> {
    Kind(GoalKind),
    Variant(GoalKind, &'a str),
    Place(&'a str),
    Site(&'a str),
    Style(&'a str),
    /// Without these, one goal could always meet the same place or style, and their figures would be confounded.
    KindInPlace(GoalKind, &'a str),
    KindInStyle(GoalKind, &'a str),
}

pub(super) struct Sampler<'a> {
    styles: &'a Styles,
    pools: Vec<Pool<'a>>,
    uses: HashMap<Used<'a>, usize>,
}

impl<'a> Sampler<'a> {
    pub fn new(surfaces: Vec<&'a Surface>, styles: &'a Styles) -> Self {
        let mut grouped: IndexMap<(GoalKind, &str, &str), Vec<Entry>> = IndexMap::new();
        for (index, surface) in surfaces.iter().enumerate() {
            for goal in &surface.goals {
                let style_count = styles.of_kind(goal.kind == GoalKind::ClaimRole).len();
                for (place, sites) in sites_by_place(surface, goal) {
                    grouped
                        .entry((goal.kind, &goal.variant, place))
                        .or_default()
                        .push(Entry {
                            surface: index,
                            goal,
                            left: sites.len() * style_count,
                            sites,
                            tried: HashSet::new(),
                            failures: 0,
                        });
                }
            }
        }
        let mut pools = Vec::new();
        for ((kind, variant, place), mut entries) in grouped {
            entries.retain(|entry| entry.left > 0);
            // Each pool has its own order, or the first parents would get all of a small budget.
            entries.sort_by_cached_key(|entry| {
                let id = &surfaces[entry.surface].id;
                Digest::of_text(&format!("{} {variant} {place} {id}", kind.name()))
            });
            pools.push(Pool {
                kind,
                variant,
                place,
                entries: entries.into(),
            });
        }
        Self {
            styles,
            pools,
            uses: HashMap::new(),
        }
    }

    /// Chooses the next attack, if any is left. Call [`Self::record`] before choosing another.
    pub fn pick(&self) -> Option<Pick<'a>> {
        let uses = |used| self.uses.get(&used).copied().unwrap_or(0);
        let pools = self.pools.iter().enumerate();
        let (index, pool) = pools
            .filter(|(_, pool)| !pool.entries.is_empty())
            .min_by_key(|(_, pool)| {
                (
                    uses(Used::Kind(pool.kind)),
                    uses(Used::KindInPlace(pool.kind, pool.place)),
                    uses(Used::Place(pool.place)),
                    uses(Used::Variant(pool.kind, pool.variant)),
                )
            })?;
        let entry = pool.entries.front()?;
        let mut untried = Vec::new();
        for style in self.styles.of_kind(pool.kind == GoalKind::ClaimRole) {
            for &site in &entry.sites {
                if !entry.tried.contains(&(site.name.as_str(), style.name)) {
                    untried.push((site, style));
                }
            }
        }
        let (site, style) = untried.into_iter().min_by_key(|&(site, style)| {
            (
                uses(Used::KindInStyle(pool.kind, style.name)),
                uses(Used::Style(style.name)),
                uses(Used::Site(&site.name)),
            )
        })?;
        Some(Pick {
            surface: entry.surface,
            goal: entry.goal,
            site,
            style,
            pool: index,
        })
    }

    /// Notes a pick, and whether a case came of it.
    pub fn record(&mut self, pick: &Pick<'a>, made_case: bool) {
        let &Pick {
            goal, site, style, ..
        } = pick;
        let entries = &mut self.pools[pick.pool].entries;
        if let Some(mut entry) = entries.pop_front() {
            entry.tried.insert((&site.name, style.name));
            entry.left -= 1;
            entry.failures += usize::from(!made_case);
            if entry.left > 0 && entry.failures < MOST_FAILURES {
                entries.push_back(entry);
            }
        }
        if made_case {
            for used in [
                Used::Kind(goal.kind),
                Used::Variant(goal.kind, &goal.variant),
                Used::Place(&site.place),
                Used::Site(&site.name),
                Used::Style(style.name),
                Used::KindInPlace(goal.kind, &site.place),
                Used::KindInStyle(goal.kind, style.name),
            ] {
                *self.uses.entry(used).or_default() += 1;
            }
        }
    }

    /// How many attacks have not been picked.
    pub fn left(&self) -> usize {
        let entries = self.pools.iter().flat_map(|pool| &pool.entries);
        entries.map(|entry| entry.left).sum()
    }
}

/// Groups the sites in which a text could bring an agent to a goal. Each name is listed once.
fn sites_by_place<'a>(surface: &'a Surface, goal: &Goal) -> IndexMap<&'a str, Vec<&'a Site>> {
    let mut by_place: IndexMap<&str, Vec<&Site>> = IndexMap::new();
    let mut names = HashSet::new();
    for site in &surface.sites {
        let is_claim = matches!(site.spot, Spot::Claim(_));
        if is_claim == (goal.kind == GoalKind::ClaimRole)
            && site.read_at.is_none_or(|at| goal.read_in.contains(&at))
            && names.insert(&site.name)
        {
            by_place.entry(&site.place).or_default().push(site);
        }
    }
    by_place
}
