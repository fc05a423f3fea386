//! Compares each solver with a plain search of its game tree, and replays each explanation.

use super::*;

fn all_rows(max_length: u32, values: std::ops::Range<i32>) -> impl Iterator<Item = Vec<i32>> {
    let low = values.start;
    let base = values.len() as i32;
    (1..=max_length).flat_map(move |length| {
        (0..base.pow(length)).map(move |code| {
            (0..length)
                .map(|digit| low + code / base.pow(digit) % base)
                .collect()
        })
    })
}

fn stone_rows() -> impl Iterator<Item = Vec<i32>> {
    all_rows(8, 1..5).filter(|row| row.len() % 2 == 0 && row.iter().sum::<i32>() % 2 == 1)
}

fn divisor_search(n: i32) -> bool {
    (1..n).any(|divisor| n % divisor == 0 && !divisor_search(n - divisor))
}

/// Whether the first player ends ahead by at least `margin`.
fn row_search(row: &[i32], first_moves: bool, margin: i32) -> bool {
    let (Some(left), Some(right)) = (row.first(), row.last()) else {
        return margin <= 0;
    };
    let moves = [(left, &row[1..]), (right, &row[..row.len() - 1])];
    if first_moves {
        moves
            .iter()
            .any(|(taken, rest)| row_search(rest, false, margin - *taken))
    } else {
        moves
            .iter()
            .all(|(taken, rest)| row_search(rest, true, margin + *taken))
    }
}

fn xor(board: &[i32]) -> i32 {
    board.iter().fold(0, |a, b| a ^ b)
}

fn xor_search(board: &[i32]) -> bool {
    xor(board) == 0
        || (0..board.len()).any(|at| !xor_search(&[&board[..at], &board[at + 1..]].concat()))
}

#[test]
fn divisor_game_agrees_with_search() {
    for n in 1..=40 {
        assert_eq!(divisor_game::by_table(n), divisor_search(n), "{n}");
    }
    for n in 1..=1000 {
        assert_eq!(divisor_game::by_parity(n), divisor_game::by_table(n), "{n}");
    }
}

#[test]
fn row_games_agree_with_search() {
    for row in all_rows(8, 0..4).chain([vec![0, 0, 7, 6, 5, 6, 1]]) {
        assert_eq!(
            predict_the_winner::by_table(&row),
            row_search(&row, true, 0),
            "{row:?}"
        );
        assert_eq!(
            stone_game::by_table(&row),
            row_search(&row, true, 1),
            "{row:?}"
        );
    }
    for row in stone_rows() {
        assert!(
            row_search(&row, true, 1)
                && stone_game::by_table(&row)
                && stone_game::by_positions(&row),
            "{row:?}"
        );
    }
}

#[test]
fn xor_game_agrees_with_search() {
    for board in all_rows(6, 0..4).chain(all_rows(4, 0..8)) {
        assert_eq!(
            chalkboard_xor_game::by_parity(&board),
            xor_search(&board),
            "{board:?}"
        );
    }
}

/// Splits an explanation into its summary and its moves, and checks who makes each move. A move is
/// the position shown and the words after the player's name.
fn split(explanation: &str) -> (&str, Vec<(&str, Vec<&str>)>) {
    let mut lines = explanation.lines();
    let summary = lines.next().unwrap();
    let moves = lines.enumerate().map(|(turn, line)| {
        let words: Vec<&str> = line
            .split([' ', ':'])
            .filter(|word| !word.is_empty())
            .collect();
        assert_eq!(words[1], if turn % 2 == 0 { "first" } else { "second" });
        (words[0], words[2..].to_vec())
    });
    (summary, moves.collect())
}

fn shown(row: &[i32]) -> String {
    format!("{row:?}").replace(' ', "")
}

fn replay_row(row: &[i32], explanation: &str, wins: bool) {
    let (summary, moves) = split(explanation);
    let mut rest = row.to_vec();
    let mut totals = [0, 0];
    for (turn, (position, words)) in moves.iter().enumerate() {
        assert_eq!(*position, shown(&rest));
        let ["takes", taken, "from", "the", side, first, "to", second] = words[..] else {
            panic!("{words:?}")
        };
        let number = rest.remove(if side == "left" { 0 } else { rest.len() - 1 });
        totals[turn % 2] += number;
        assert_eq!(
            [taken, first, second],
            [number, totals[0], totals[1]].map(|n| n.to_string())
        );
    }
    let margin = totals[0] - totals[1];
    assert!(
        rest.is_empty() && row_search(row, true, margin) && !row_search(row, true, margin + 1),
        "{explanation}"
    );
    assert!(summary.ends_with(&format!("{} to {}.", totals[0], totals[1])));
    assert_eq!(summary.contains("wins"), wins);
}

#[test]
fn row_explanations_are_legal_games_of_best_play() {
    for row in all_rows(7, 0..3) {
        replay_row(
            &row,
            &predict_the_winner::explain(&row).to_string(),
            row_search(&row, true, 0),
        );
    }
    for row in stone_rows().step_by(7) {
        replay_row(&row, &stone_game::explain(&row).to_string(), true);
    }
    let famous = predict_the_winner::explain(&[0, 0, 7, 6, 5, 6, 1]).to_string();
    replay_row(&[0, 0, 7, 6, 5, 6, 1], &famous, false);
    assert!(famous.ends_with("12 to 13"));
}

#[test]
fn divisor_explanations_are_legal_games() {
    for start in 1..=1000 {
        let explanation = divisor_game::explain(start).to_string();
        let (summary, moves) = split(&explanation);
        let mut n = start;
        for (position, words) in &moves[..moves.len() - 1] {
            let divisor: i32 = words[1].parse().unwrap();
            assert!(
                *position == n.to_string() && divisor < n && n % divisor == 0,
                "{explanation}"
            );
            n -= divisor;
        }
        assert_eq!(
            (n, moves.len() % 2 == 0, summary.contains("wins")),
            (1, start % 2 == 0, start % 2 == 0)
        );
    }
}

#[test]
fn xor_explanations_are_legal_games() {
    for start in all_rows(6, 0..4) {
        let explanation = chalkboard_xor_game::explain(&start).to_string();
        let (summary, moves) = split(&explanation);
        let mut board = start.clone();
        for (position, words) in &moves[..moves.len() - 1] {
            assert!(
                *position == shown(&board) && xor(&board) != 0,
                "{explanation}"
            );
            board.remove(
                board
                    .iter()
                    .position(|number| number.to_string() == words[1])
                    .unwrap(),
            );
            assert_eq!(*words.last().unwrap(), xor(&board).to_string());
        }
        let wins = xor_search(&start);
        assert_eq!(
            (xor(&board), moves.len() % 2 == 1, summary.contains("wins")),
            (0, wins, wins)
        );
    }
}
