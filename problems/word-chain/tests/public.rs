use word_chain::*;

#[test]
fn the_longer_word_wins() {
    let mine = String::from("token");
    assert_eq!(longer_word("die", &mine), "token");
}

#[test]
fn a_reply_outlives_the_chain() {
    let text = String::from("pawn rook king");
    let reply = {
        let chain = Chain::new(&text);
        chain.reply("player")
    };
    assert_eq!(reply, Some("rook"));
}
