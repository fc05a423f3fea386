//! Resolves the paths in a crate, to find uses of a lower module and cycles between files.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::Path;

use crate::parse::{self, Module, Reader, Segments};

pub struct Crate {
    modules: BTreeMap<Segments, Module>,
}

enum Target {
    Module(Segments),
    /// An item that is defined in this module.
    ItemIn(Segments),
}

/// For each file, the files that it uses, each with one of the paths that lead there.
type Edges<'a> = BTreeMap<&'a Path, BTreeMap<&'a Path, String>>;

impl Crate {
    pub fn read(read: Reader) -> Self {
        Self {
            modules: parse::modules(read),
        }
    }

    /// Describes each use, by one of `layers`, of a module that comes later or is not among them.
    /// The crate's other modules may use every module.
    pub fn layer_violations(&self, layers: &[&str]) -> BTreeSet<String> {
        let rank = |name: &str| layers.iter().position(|layer| *layer == name);
        let mut violations = BTreeSet::new();
        for (path, module) in &self.modules {
            let Some(own_rank) = path.first().and_then(|name| rank(name)) else {
                continue;
            };
            for mention in &module.mentions {
                // Each prefix is checked, because a lower module may re-export a higher one's item.
                for length in 1..=mention.path.len() {
                    let target = self.resolve(path, &mention.path[..length], &mut Vec::new());
                    if let Some(Target::Module(used) | Target::ItemIn(used)) = target
                        && let Some(used) = used.first()
                        && rank(used).is_none_or(|used_rank| used_rank > own_rank)
                    {
                        violations.insert(format!("{} uses {used}", module.file.display()));
                    }
                }
            }
        }
        violations
    }

    /// Describes the shortest cycle through each file.
    pub fn cycles(&self) -> BTreeSet<String> {
        let edges = self.edges();
        let describe = |mut cycle: Vec<&Path>| {
            let first = (0..cycle.len()).min_by_key(|at| cycle[*at]).unwrap();
            cycle.rotate_left(first);
            let steps = cycle.iter().zip(cycle.iter().cycle().skip(1));
            let steps: Vec<String> = steps
                .map(|(from, to)| format!("{} uses {}", from.display(), edges[from][to]))
                .collect();
            steps.join(", ")
        };
        edges
            .keys()
            .filter_map(|file| shortest_cycle(&edges, file))
            .map(describe)
            .collect()
    }

    fn edges(&self) -> Edges<'_> {
        let is_index =
            |module: &Module| module.file.ends_with("mod.rs") || module.file.ends_with("lib.rs");
        let mut edges = Edges::new();
        for (path, module) in &self.modules {
            for mention in &module.mentions {
                if mention.is_in_test || (mention.is_reexport && is_index(module)) {
                    continue;
                }
                let used = match self.resolve(path, &mention.path, &mut Vec::new()) {
                    // Importing a folder's name uses no file yet. The paths through it do.
                    Some(Target::Module(used)) if !is_index(&self.modules[&used]) => used,
                    Some(Target::ItemIn(used)) => used,
                    _ => continue,
                };
                let used_file = &self.modules[&used].file;
                if *used_file != module.file {
                    let used_files = edges.entry(&module.file).or_default();
                    used_files
                        .entry(used_file)
                        .or_insert_with(|| mention.path.join("::"));
                }
            }
        }
        edges
    }

    /// Returns `None` for a path that leads out of the crate, or to a local name.
    /// `pending` holds the lookups under way, because imports may refer to each other.
    fn resolve(
        &self,
        from: &Segments,
        path: &[String],
        pending: &mut Vec<(Segments, String)>,
    ) -> Option<Target> {
        let mut module = from.clone();
        for (at, name) in path.iter().enumerate() {
            match name.as_str() {
                "crate" => module.clear(),
                "super" => _ = module.pop(),
                "self" => {}
                _ => match self.look_up(&module, name, pending) {
                    Some(Target::Module(inner)) => module = inner,
                    // A macro may have defined a name that cannot be found in its module.
                    None if at > 0 => return Some(Target::ItemIn(module)),
                    other => return other,
                },
            }
        }
        Some(Target::Module(module))
    }

    fn look_up(
        &self,
        path: &Segments,
        name: &String,
        pending: &mut Vec<(Segments, String)>,
    ) -> Option<Target> {
        let module = &self.modules[path];
        let child = [path, std::slice::from_ref(name)].concat();
        if self.modules.contains_key(&child) {
            return Some(Target::Module(child));
        }
        if module.defined.contains(name) {
            return Some(Target::ItemIn(path.clone()));
        }
        let lookup = (path.clone(), name.clone());
        if pending.contains(&lookup) {
            return None;
        }
        pending.push(lookup);
        let target =
            match module.imported.get(name) {
                Some(import) => self.resolve(path, import, pending),
                None => module.globs.iter().find_map(|glob| {
                    match self.resolve(path, glob, pending)? {
                        Target::Module(source) => self.look_up(&source, name, pending),
                        Target::ItemIn(_) => None,
                    }
                }),
            };
        pending.pop();
        target
    }
}

fn shortest_cycle<'a>(edges: &Edges<'a>, start: &'a Path) -> Option<Vec<&'a Path>> {
    let mut seen = BTreeSet::new();
    let mut routes = VecDeque::from([vec![start]]);
    while let Some(route) = routes.pop_front() {
        for (&next, _) in edges.get(route[route.len() - 1]).into_iter().flatten() {
            if next == start {
                return Some(route);
            }
            if seen.insert(next) {
                routes.push_back([&route[..], &[next]].concat());
            }
        }
    }
    None
}
