use dice_streaks::{doubles, running_scores};

fn drive(throws: Vec<u32>) -> (Vec<u32>, usize) {
    (running_scores(&throws), doubles(&throws))
}
