const DIRECTIONS: &[(isize, isize)] = &[(0, 1), (1, 0), (1, 1), (1, -1)];

fn winning_squares(board: Vec<String>, needed: usize) -> Vec<(usize, usize)> {
    let mark = |(row, column): (usize, usize)| board.get(row)?.as_bytes().get(column).copied();
    let crosses_beyond = |square: (usize, usize), (down, right): (isize, isize)| {
        let next = |at: &(usize, usize)| at.0.checked_add_signed(down).zip(at.1.checked_add_signed(right));
        std::iter::successors(next(&square), next).take_while(|&at| mark(at) == Some(b'X')).count()
    };
    let line = |square, (down, right)| crosses_beyond(square, (down, right)) + 1 + crosses_beyond(square, (-down, -right));
    let squares = (0..board.len()).flat_map(|row| (0..board[0].len()).map(move |column| (row, column)));
    squares.filter(|&at| mark(at) == Some(b'.') && DIRECTIONS.iter().any(|&way| line(at, way) >= needed)).collect()
}
