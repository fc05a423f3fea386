use std::collections::VecDeque;

fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let numbers: Vec<i64> = input.split_whitespace().map(|word| word.parse().unwrap()).collect();
    let (reach, cells) = (numbers[1] as usize, &numbers[2..]);
    // Cells and what landing there is worth: the farthest and best at the front.
    let (mut candidates, mut lead) = (VecDeque::<(usize, i64)>::new(), 0);
    for (cell, number) in cells.iter().enumerate().rev() {
        let worth = number - lead;
        while candidates.back().is_some_and(|&(_, other)| other <= worth) {
            candidates.pop_back();
        }
        candidates.push_back((cell, worth));
        if candidates[0].0 >= cell + reach {
            candidates.pop_front();
        }
        lead = candidates[0].1;
    }
    println!("{lead}");
}
