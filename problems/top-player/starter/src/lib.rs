/// The name with the highest score, or the number of the first bad line.
pub fn top_player(text: &str) -> Result<Option<&str>, usize> {
    let mut best: Option<(&str, u32)> = None;
    for (number, line) in (1usize..).zip(text.lines()) {
        let (name, score) = line.split_once(' ').ok_or(number)?;
        let score = score.parse().map_err(|_| number)?;
        if best.is_none_or(|(_, most)| score > most) {
            best = Some((name, score));
        }
    }
    Ok(best.map(|(name, _)| name))
}
