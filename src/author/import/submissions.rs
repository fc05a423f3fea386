//! A package's Rust submissions, with the verdicts that it expects of them.

use rjudge_base::Mistake;
use rjudge_problem::Verdict;

use super::Import;
use super::package::split;
use super::settings::{Settings, scalars};

/// Each verdict of the package format, with the verdicts of rjudge that count as it.
const VERDICTS: [(&str, &[Verdict]); 4] = [
    ("AC", &[Verdict::Accepted]),
    ("WA", &[Verdict::WrongAnswer]),
    ("TLE", &[Verdict::TimeLimit]),
    (
        "RTE",
        &[
            Verdict::RuntimeError,
            Verdict::MemoryLimit,
            Verdict::OutputLimit,
            Verdict::ForbiddenCall,
        ],
    ),
];
const MAX_ALTERNATIVES: usize = 256;

/// Returns the verdicts that the first failing test of a submission in this folder may get.
fn verdicts_in(folder: &str, is_legacy: bool) -> Option<&'static [&'static str]> {
    Some(match (folder, is_legacy) {
        ("accepted", _) => &["AC"],
        ("wrong_answer", _) => &["WA"],
        ("time_limit_exceeded", false) => &["TLE"],
        ("time_limit_exceeded", true) => &["WA", "TLE"],
        ("run_time_error", false) => &["RTE"],
        ("brute_force", _) => &["TLE", "RTE"],
        ("run_time_error" | "rejected" | "partially_accepted", _) => &["WA", "TLE", "RTE"],
        _ => return None,
    })
}

/// Whether a pattern with `*` and `{a,b}` matches the submission or its folder.
fn matches(pattern: &str, submission: &str) -> bool {
    let options = glob::MatchOptions {
        require_literal_separator: true,
        ..glob::MatchOptions::new()
    };
    let mut pending = vec![pattern.to_owned()];
    for _ in 0..MAX_ALTERNATIVES {
        let Some(pattern) = pending.pop() else { break };
        match pattern
            .split_once('}')
            .and_then(|(before, after)| Some((before.rsplit_once('{')?, after)))
        {
            Some(((before, choices), after)) => pending.extend(
                choices
                    .split(',')
                    .map(|choice| format!("{before}{choice}{after}")),
            ),
            None => {
                let fits = |path: &str| {
                    glob::Pattern::new(&pattern).is_ok_and(|it| it.matches_with(path, options))
                };
                if fits(submission) || fits(split(submission).0) {
                    return true;
                }
            }
        }
    }
    false
}

impl Import<'_> {
    pub(super) fn add_solutions(&mut self) -> Result<(), Mistake> {
        let rules = Settings::read(self.package, "submissions/submissions.yaml")?;
        let folders = self.package.children("submissions");
        for submission in folders
            .into_iter()
            .flat_map(|folder| self.package.children(folder))
        {
            let name = submission.trim_start_matches("submissions/");
            let sources: Vec<&str> = self
                .package
                .under(submission)
                .into_iter()
                .filter(|it| it.ends_with(".rs"))
                .collect();
            let ([source], Some((verdicts, score))) = (&sources[..], self.expected(&rules, name))
            else {
                continue;
            };
            let file = format!("solutions/{}.rs", name.trim_end_matches(".rs"));
            self.write(&file, self.package.text(source)?)?;
            if ["run_time_error", "time_limit_exceeded"].contains(&split(name).0)
                && verdicts.contains(&Verdict::WrongAnswer)
            {
                self.left_out.push(format!(
                    "that some test gives {name} its folder's verdict, as only its first failure is checked"
                ));
            }
            let mut verdicts: Vec<toml::Value> = verdicts
                .iter()
                .map(|verdict| verdict.to_string().into())
                .collect();
            let verdict = if verdicts.len() == 1 {
                verdicts.remove(0)
            } else {
                verdicts.into()
            };
            let entry = [
                ("name", name.into()),
                ("file", file.into()),
                ("verdict", verdict),
            ];
            let entry = entry
                .into_iter()
                .chain(score.map(|score| ("score", score.into())));
            self.push(
                "solutions",
                entry.map(|(key, value)| (key.to_owned(), value)).collect(),
            );
        }
        self.left_out.extend(rules.unread());
        Ok(())
    }

    /// Returns the verdicts that a submission may get, and its score. Returns `None` if the package
    /// expects nothing of it.
    fn expected(&self, rules: &Settings, name: &str) -> Option<(Vec<Verdict>, Option<f64>)> {
        let folder = split(name).0;
        let stated = |key: &'static str| {
            let patterns = rules.keys().filter(move |pattern| matches(pattern, name));
            patterns.filter_map(move |pattern| Some((pattern, rules.at(&[pattern, key])?)))
        };
        // A rule for the folder itself replaces the folder's usual meaning.
        let is_redefined = stated("permitted")
            .chain(stated("required"))
            .any(|(pattern, _)| pattern == folder);
        let usual = verdicts_in(folder, self.is_legacy).filter(|_| !is_redefined);
        let lists = |key: &'static str| {
            stated(key)
                .map(|(_, list)| scalars(list))
                .collect::<Vec<_>>()
        };
        let permitted = lists("permitted");
        let required = lists("required");
        let is_possible = |code: &str| {
            let is_in = |list: &Vec<String>| list.iter().any(|listed| listed == code);
            usual.is_none_or(|usual| usual.contains(&code))
                && permitted.iter().all(is_in)
                && (code != "AC" || required.iter().all(is_in))
        };
        let possible = VERDICTS
            .iter()
            .filter(|(code, _)| is_possible(code))
            .flat_map(|(_, here)| here.iter().copied());
        let verdicts: Vec<Verdict> = possible.collect();
        let score = stated("score")
            .find_map(|(_, score)| score.as_f64())
            .filter(|_| self.is_scored);
        let says_something =
            usual.is_some() || score.is_some() || !permitted.is_empty() || !required.is_empty();
        (says_something && !verdicts.is_empty()).then_some((verdicts, score))
    }
}

#[cfg(test)]
mod tests {
    use super::matches;

    #[test]
    fn patterns_have_stars_and_braces() {
        for pattern in [
            "accepted",
            "*/a.rs",
            "accepted/{b,a}.{py,rs}",
            "{x,acc{epted,}}",
        ] {
            assert!(matches(pattern, "accepted/a.rs"), "{pattern}");
        }
        for pattern in ["a.rs", "*.rs", "accepted/{b,c}.rs", &"{a,b}".repeat(100)] {
            assert!(!matches(pattern, "accepted/a.rs"), "{pattern}");
        }
    }
}
