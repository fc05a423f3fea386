pub fn points(first: u32, second: u32) -> u32 {
    let sum = first + second;
    if first == second { 2 * sum } else { sum }
}
