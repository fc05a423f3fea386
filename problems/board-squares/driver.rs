use board_squares::{Square, land};

fn drive(position: u32, square: String, number: u32, goal: u32) -> String {
    let square = match square.as_str() {
        "Ladder" => Square::Ladder(number),
        "Snake" => Square::Snake(number),
        "Portal" => Square::Portal { to: number },
        "Trap" => Square::Trap,
        _ => Square::Plain,
    };
    format!("{:?}", land(position, square, goal))
}
