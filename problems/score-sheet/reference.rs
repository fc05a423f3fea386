use std::collections::HashMap;

fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let mut scores: HashMap<&str, i64> = HashMap::new();
    let mut added = Vec::new();
    for line in input.lines() {
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["add", player, points] => {
                let points: i64 = points.parse().unwrap();
                *scores.entry(player).or_default() += points;
                added.push((player, points));
            }
            ["undo"] => {
                let (player, points) = added.pop().unwrap();
                *scores.entry(player).or_default() -= points;
            }
            ["show", player] => println!("{}", scores.get(player).unwrap_or(&0)),
            _ => {}
        }
    }
}
