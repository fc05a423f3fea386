//! The items of a whole source, each with its place in the tree of modules.

use std::collections::HashMap;

use super::modules::{included_places, module_places};
use super::scan::{self, Function, Item, ItemKind};
use super::source::{FileId, Source};

const MAX_NAMESAKES: usize = 500;

/// An item, and where in a source it is.
#[derive(Debug)]
pub struct Placed {
    pub item: Item,
    /// The modules from the crate's root down to the item.
    pub path: Vec<String>,
    pub file: FileId,
}

impl Placed {
    pub fn function(&self) -> Option<&Function> {
        match &self.item.kind {
            ItemKind::Function(function) => Some(function),
            _ => None,
        }
    }

    /// Whether this is a function of `owner`, or with `None` one outside any `impl`.
    pub fn is_function_of(&self, owner: Option<&str>) -> bool {
        self.function()
            .is_some_and(|function| function.owner.as_deref() == owner)
    }

    /// The type or the trait that it belongs to.
    pub fn owner(&self) -> Option<&str> {
        match &self.item.kind {
            ItemKind::Function(function) => function.owner.as_deref(),
            ItemKind::Member { owner } => Some(owner),
            _ => None,
        }
    }

    pub fn is_type(&self) -> bool {
        matches!(self.item.kind, ItemKind::Type)
    }

    pub fn is_trait(&self) -> bool {
        matches!(self.item.kind, ItemKind::Trait)
    }

    pub fn is_import(&self) -> bool {
        matches!(self.item.kind, ItemKind::Import { .. })
    }
}

/// What tokens alone can tell. Items that macros make are missing, so only the compiler can say
/// that a name does not exist.
#[derive(Debug, Default)]
pub struct Outline {
    pub items: Vec<Placed>,
    /// The positions in `items` of those that have each name.
    by_name: HashMap<String, Vec<usize>>,
    /// The path of each module that has a file of its own.
    pub module_files: Vec<(Vec<String>, FileId)>,
    /// The offset of each `super` in the main file that leads above the crate's root.
    pub stray_supers: Vec<usize>,
    /// Where a module lies deeper than the limit.
    pub too_deep: Option<(FileId, usize)>,
    /// Whether the main file's brackets, quotes or comments do not balance.
    pub is_unbalanced: bool,
}

impl Outline {
    pub fn of(source: &Source) -> Self {
        let mut outline = Self::default();
        let mut pending = vec![(FileId::Main, Vec::<String>::new())];
        let mut visited = vec![FileId::Main];
        while let Some((file, outer)) = pending.pop() {
            let Some(scan) = scan::scan(source.text_of(file)) else {
                outline.is_unbalanced |= file == FileId::Main;
                continue;
            };
            let mut visit = |other: FileId, path: Vec<String>| {
                if !visited.contains(&other) {
                    visited.push(other);
                    pending.push((other, path));
                }
            };
            let included = scan
                .includes
                .iter()
                .flat_map(|include| included_places(source, file, include));
            for other in included.filter_map(|place| source.file_at(&place)) {
                visit(other, outer.clone());
            }
            for item in scan.items {
                let path = [&outer[..], &item.modules].concat();
                let places = module_places(source, file, &item);
                if let Some(other) = places.iter().find_map(|place| source.file_at(place)) {
                    let inner = [&path[..], std::slice::from_ref(&item.name)].concat();
                    outline.module_files.push((inner.clone(), other));
                    visit(other, inner);
                }
                let namesakes = outline.by_name.entry(item.name.clone()).or_default();
                if namesakes.len() < MAX_NAMESAKES
                    || (path.is_empty() && namesakes.len() < 2 * MAX_NAMESAKES)
                {
                    namesakes.push(outline.items.len());
                }
                outline.items.push(Placed { item, path, file });
            }
            outline.too_deep = outline
                .too_deep
                .or(scan.too_deep.map(|offset| (file, offset)));
            if file == FileId::Main {
                outline.stray_supers = scan.supers;
            }
        }
        outline
    }

    /// The items of one name. Past [`MAX_NAMESAKES`] of them, only those at the crate's root count,
    /// so that callers may compare each with each.
    pub fn named<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a Placed> + use<'a> {
        let positions = self.by_name.get(name).into_iter().flatten();
        positions.map(|position| &self.items[*position])
    }

    /// Each `fn main` at the crate's root. There are several where `cfg` attributes choose one.
    pub fn mains(&self) -> impl Iterator<Item = &Placed> {
        self.named("main")
            .filter(|placed| placed.path.is_empty() && placed.is_function_of(None))
    }
}
