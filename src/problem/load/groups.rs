//! Checks a problem file's groups, and the constraints that they narrow.

use rjudge_base::suggest;

use super::loader::{Loaded, Loader};
use super::settings;
use crate::format::secrecy;
use crate::format::spec::{self, At, Scoring, Spec};
use crate::model::codec::Codec;
use crate::model::group::{Group, GroupId};
use crate::model::settings::Limits;
use crate::value::{ConstraintError, Domain};

const MAX_GROUPS: usize = 1000;
/// The name under which a group requires the examples.
const EXAMPLES: &str = "examples";

/// The constraints in `written`, which narrow `wider` if there is one.
pub fn domain(
    loader: &Loader,
    codec: Codec,
    wider: Option<&Domain>,
    written: &spec::Constraints,
) -> Loaded<Domain> {
    let table: toml::Table = written
        .iter()
        .map(|(key, value)| (key.clone(), (**value).clone()))
        .collect();
    let domain = match wider {
        Some(wider) => wider.narrowed(&table),
        None => codec.domain(table).ok_or_else(|| {
            let message =
                "constraints need typed inputs; add a `signature`, or `inputs` for a program";
            loader.error(written, message)
        })?,
    };
    domain.map_err(|ConstraintError { key, message }| {
        let place = written.get(&key).map_or(written.place(), At::place);
        secrecy::error(
            loader.file,
            &place,
            &format!("the constraint `{key}` cannot be used"),
            &message,
        )
    })
}

pub fn groups(
    loader: &Loader,
    spec: &Spec,
    codec: Codec,
    domain: Option<&Domain>,
    limits: Limits,
) -> Loaded<Vec<Group>> {
    if let Some(extra) = spec.groups.get(MAX_GROUPS) {
        return Err(loader.error(
            extra,
            &format!("there are more groups than the limit of {MAX_GROUPS}; merge some"),
        ));
    }
    let mut groups: Vec<Group> = Vec::new();
    for written in &spec.groups {
        let name = written.name.as_str();
        if name.is_empty() || name == EXAMPLES || groups.iter().any(|earlier| earlier.name == name)
        {
            return Err(loader.error(&written.name, "this name is empty or taken; choose another"));
        }
        if !(0.0..=1e9).contains(&*written.points) {
            return Err(loader.error(
                &written.points,
                "points are from 0 to 1e9; correct the number",
            ));
        }
        if let Some(points) = written
            .test_points
            .as_ref()
            .filter(|it| !(1e-9..=1e9).contains(&***it))
        {
            return Err(loader.error(
                points,
                "this must be above 0 and at most 1e9; correct the number",
            ));
        }
        let required = written
            .requires
            .iter()
            .filter(|required| ***required != EXAMPLES);
        groups.push(Group {
            name: name.to_owned(),
            points: *written.points,
            scoring: written.scoring,
            limits: settings::group_limits(loader, &written.limits, limits)?,
            test_points: written.test_points.as_deref().copied(),
            requires: required
                .map(|required| group_named(loader, &groups, required, "earlier group"))
                .collect::<Loaded<_>>()?,
            requires_examples: written
                .requires
                .iter()
                .any(|required| **required == EXAMPLES),
            domain: written
                .constraints
                .as_ref()
                .map(|narrower| self::domain(loader, codec, domain, narrower))
                .transpose()?,
        });
    }
    if groups.is_empty() {
        groups.push(Group {
            name: String::new(),
            points: 100.0,
            scoring: Scoring::AllOrNothing,
            test_points: None,
            requires: Vec::new(),
            requires_examples: false,
            domain: None,
            limits,
        });
    }
    Ok(groups)
}

fn group_named(
    loader: &Loader,
    groups: &[Group],
    name: &At<String>,
    kind: &str,
) -> Loaded<GroupId> {
    let names = || {
        groups
            .iter()
            .map(|group| group.name.as_str())
            .filter(|name| !name.is_empty())
    };
    let unknown = || {
        loader.error(
            name,
            &format!(
                "there is no {kind} `{}`; {}",
                **name,
                suggest(name, names())
            ),
        )
    };
    names()
        .position(|known| known == **name)
        .map(GroupId)
        .ok_or_else(unknown)
}

/// The group that `table` names. It need not name one if there is only one.
pub fn group_of<T>(
    loader: &Loader,
    groups: &[Group],
    table: &At<T>,
    name: Option<&At<String>>,
) -> Loaded<GroupId> {
    match name {
        Some(name) => group_named(loader, groups, name, "group"),
        None if groups.len() == 1 => Ok(GroupId(0)),
        None => Err(loader.error(table, "these tests belong to no group; add `group = \"…\"`")),
    }
}
