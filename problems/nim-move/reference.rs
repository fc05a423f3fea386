fn winning_move(piles: Vec<u32>) -> Option<(usize, u32)> {
    let xor = piles.iter().fold(0, |xor, stones| xor ^ stones);
    let pile = piles.iter().position(|&stones| stones ^ xor < stones)?;
    Some((pile, piles[pile] - (piles[pile] ^ xor)))
}

fn explain(mut piles: Vec<u32>) -> String {
    let Some((pile, count)) = winning_move(piles.clone()) else {
        return "The XOR of the piles is 0, so every move can be answered.".to_owned();
    };
    piles[pile] -= count;
    format!("Taking {count} from pile {pile} leaves {piles:?}, whose XOR is 0.")
}
