/// Wins if it can. Otherwise it takes one stone from the largest pile, to make the game last.
fn reply(piles: &[u32]) -> (usize, u32) {
    let xor = piles.iter().fold(0, |xor, stones| xor ^ stones);
    match piles.iter().position(|&stones| stones ^ xor < stones) {
        Some(pile) => (pile, piles[pile] - (piles[pile] ^ xor)),
        None => ((0..piles.len()).max_by_key(|&pile| piles[pile]).unwrap(), 1),
    }
}

fn interact(mut piles: Vec<u32>, player: &mut Player) -> Result<(), String> {
    player.send(piles.len());
    player.send(piles.iter().map(u32::to_string).collect::<Vec<_>>().join(" "));
    loop {
        let (pile, count): (usize, u32) = (player.read()?, player.read()?);
        let stones = piles.get_mut(pile).ok_or(format!("there is no pile {pile}"))?;
        if !(1..=*stones).contains(&count) {
            return Err(format!("{count} cannot be taken from a pile of {stones}"));
        }
        *stones -= count;
        if piles.iter().all(|&stones| stones == 0) {
            return Ok(());
        }
        let (pile, count) = reply(&piles);
        piles[pile] -= count;
        player.send(format!("{pile} {count}"));
        if piles.iter().all(|&stones| stones == 0) {
            return Err("the judge took the last stone".into());
        }
    }
}
