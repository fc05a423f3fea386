use rival_players::{Greedy, Perfect, Player, winner};

/// Gives each player's choice, and the winner when `Greedy` starts.
fn drive(stones: u32) -> (u32, u32, String) {
    (
        Greedy.choose(stones),
        Perfect.choose(stones),
        winner(stones, &mut Greedy, &mut Perfect),
    )
}
