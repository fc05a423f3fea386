//! Makes titles, statements and hints from a course's Markdown and comments. Pure.

/// The text of the heading that `markdown` starts with, and the rest.
pub fn split_title(markdown: &str) -> (Option<&str>, &str) {
    let markdown = markdown.trim();
    let (first, rest) = markdown.split_once('\n').unwrap_or((markdown, ""));
    match first.strip_prefix("# ") {
        Some(title) => (Some(title.trim()), rest.trim()),
        None => (None, markdown),
    }
}

/// A hint for each section of `markdown`. Without sections, each item of a list is one.
pub fn hints(markdown: &str) -> Vec<String> {
    let body = split_title(markdown).1;
    let has_sections = body.lines().any(|line| line.starts_with("## "));
    let starts_hint = |line: &str| {
        if has_sections {
            line.starts_with("## ")
        } else {
            line.starts_with("- ") || line.starts_with("* ")
        }
    };
    let mut hints = vec![String::new()];
    let mut is_in_code = false;
    for line in body.lines() {
        is_in_code ^= line.trim_start().starts_with("```");
        if !is_in_code && starts_hint(line) {
            hints.push(String::new());
        }
        if let Some(hint) = hints.last_mut() {
            *hint += &format!("{line}\n");
        }
    }
    // A link's address may be defined at the end of the file, far from the hint that uses it.
    let links: Vec<(&str, &str)> = body
        .lines()
        .filter(|line| line.starts_with('['))
        .filter_map(|line| Some((&line[..=line.find("]: ")?], line)))
        .collect();
    let with_links = |hint: &String| {
        let is_text = |line: &&str| links.iter().all(|(_, link)| link != line);
        let text = Vec::from_iter(hint.lines().filter(is_text)).join("\n");
        let used = links.iter().filter(|(label, _)| text.contains(label));
        let used = Vec::from_iter(used.map(|(_, link)| *link)).join("\n");
        format!("{}\n\n{used}", text.trim()).trim().to_owned()
    };
    let says_something = |hint: &String| hint.lines().any(|line| !line.starts_with("## "));
    hints
        .iter()
        .map(with_links)
        .filter(says_something)
        .collect()
}

/// The comment that a Rust file starts with, as plain text.
pub fn opening_comment(code: &str) -> String {
    let lines = code.trim_start().lines().map(str::trim);
    let comments = lines.take_while(|line| line.is_empty() || line.starts_with("//"));
    let texts = comments
        .filter(|line| !line.contains("I AM NOT DONE"))
        .map(|line| line.trim_start_matches(['/', '!']))
        .map(|line| line.strip_prefix(' ').unwrap_or(line));
    Vec::from_iter(texts).join("\n").trim().to_owned()
}

/// The parts that are not empty, as one text.
pub fn joined<'a>(parts: impl IntoIterator<Item = &'a str>) -> String {
    let parts = parts.into_iter().map(str::trim);
    Vec::from_iter(parts.filter(|part| !part.is_empty())).join("\n\n")
}

/// A name that is safe as a folder's name and as a problem's id.
pub fn id_from(name: &str) -> String {
    let is_plain = |letter: char| letter.is_alphanumeric() || letter == '_';
    let words = name.split(|letter| !is_plain(letter));
    let id = Vec::from_iter(words.filter(|word| !word.is_empty())).join("-");
    if id.is_empty() { "exercise".into() } else { id }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_hint_keeps_its_code_and_its_links() {
        let text = "# Hints\n\n## General\n\n## 1. Add\n\nSee [this][a].\n```sh\n## no\n```\n\n\
                    ## 2. Take\n\nThink.\n\n[a]: https://example.org/a\n";
        assert_eq!(
            hints(text),
            [
                "## 1. Add\n\nSee [this][a].\n```sh\n## no\n```\n\n[a]: https://example.org/a",
                "## 2. Take\n\nThink."
            ]
        );
    }

    #[test]
    fn an_id_stays_in_its_folder() {
        assert_eq!(id_from("../a b/c_1"), "a-b-c_1");
        assert_eq!(id_from(".."), "exercise");
    }
}
