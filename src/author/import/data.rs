//! A package's tests, and the settings that each inherits from the folders around it.

use std::collections::BTreeMap;

use rjudge_base::Mistake;
use rjudge_problem::folder::natural_key;

use super::package::{Package, split};
use super::settings::{Settings, scalars};

pub const SAMPLE: &str = "data/sample";
pub const SECRET: &str = "data/secret";
const GROUP_FILES: [&str; 2] = ["test_group.yaml", "testdata.yaml"];

pub struct Data {
    /// The path of each case without `.in`. The samples come first.
    pub cases: Vec<String>,
    /// The settings of each folder or case, by its path.
    pub settings: BTreeMap<String, Settings>,
}

pub fn is_within(path: &str, folder: &str) -> bool {
    path.strip_prefix(folder)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

impl Data {
    pub fn read(package: &Package) -> Result<Self, Mistake> {
        let inputs = [SAMPLE, SECRET]
            .into_iter()
            .flat_map(|folder| package.under(folder));
        let inputs = inputs
            .filter(|path| !path.contains(".files/"))
            .filter_map(|path| path.strip_suffix(".in"));
        let mut cases: Vec<String> = inputs.map(str::to_owned).collect();
        cases.sort_by_cached_key(|case| (natural_key(split(case).0), natural_key(case)));
        if cases.is_empty() {
            return Err(
                format!("there are no tests; put `.in` and `.ans` files in {SECRET}").into(),
            );
        }
        let mut settings = BTreeMap::new();
        for path in package.under("data") {
            let (folder, name) = split(path);
            let owner = match path.strip_suffix(".yaml") {
                _ if GROUP_FILES.contains(&name) => folder,
                Some(case) if package.has(&format!("{case}.in")) => case,
                _ => continue,
            };
            if (owner == "data" || is_within(owner, SAMPLE) || is_within(owner, SECRET))
                && !settings.contains_key(owner)
            {
                settings.insert(owner.to_owned(), Settings::read(package, path)?);
            }
        }
        Ok(Self { cases, settings })
    }

    pub fn cases_in<'a>(&'a self, folder: &'a str) -> impl Iterator<Item = &'a str> {
        self.cases
            .iter()
            .map(String::as_str)
            .filter(move |case| is_within(split(case).0, folder))
    }

    /// Returns the settings that have `key` and are nearest to `path`, looking in it and then in
    /// the folders around it.
    pub fn inherited(&self, path: &str, key: &str) -> Option<&Settings> {
        let outwards = std::iter::successors(Some(path), |path| {
            path.rsplit_once('/').map(|(folder, _)| folder)
        });
        // Mark the key as read in the outer folders too, because it is overridden there rather than
        // lost.
        let having: Vec<_> = outwards
            .filter_map(|it| self.settings.get(it))
            .filter(|it| it.get(key).is_some())
            .collect();
        having.first().copied()
    }

    pub fn words(&self, path: &str, keys: &[&str]) -> Vec<String> {
        keys.iter()
            .find_map(|key| self.inherited(path, key)?.words(key))
            .unwrap_or_default()
    }

    pub fn input_args(&self, case: &str, validator: &str) -> Vec<String> {
        self.validator_args(
            case,
            ["input_validator_args", "input_validator_flags"],
            validator,
        )
    }

    pub fn output_args(&self, case: &str, validator: &str) -> Vec<String> {
        self.validator_args(
            case,
            ["output_validator_args", "output_validator_flags"],
            validator,
        )
    }

    /// Returns the arguments of the validator `name`, which is empty for the default one. A package
    /// may give one list for all validators, a list for each, or the `flags` of one `name`.
    fn validator_args(&self, case: &str, keys: [&str; 2], name: &str) -> Vec<String> {
        let Some(by_name) = keys
            .iter()
            .find_map(|key| self.inherited(case, key)?.get(key))
            .and_then(|it| it.as_object())
        else {
            return self.words(case, &keys);
        };
        let stem = |name: &str| name.split('.').next().unwrap_or_default().to_owned();
        let own = match (by_name.get("flags"), by_name.get("name")) {
            (Some(_), Some(meant))
                if !name.is_empty() && stem(&scalars(meant).concat()) != stem(name) =>
            {
                None
            }
            (Some(flags), _) => Some(flags),
            (None, _) => by_name.get(name).or_else(|| by_name.get(&stem(name))),
        };
        own.map(scalars)
            .unwrap_or_default()
            .iter()
            .flat_map(|it| it.split_whitespace().map(str::to_owned))
            .collect()
    }
}
