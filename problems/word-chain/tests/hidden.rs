use word_chain::*;

#[test]
fn the_first_word_wins_a_tie() {
    let text = String::from("win tie");
    assert_eq!(longer_word(&text[..3], &text[4..]), "win");
    assert_eq!(longer_word(&text, &text[4..]), "win tie");
}

#[test]
fn a_reply_outlives_the_word() {
    let text = String::from("stone edge end");
    let chain = Chain::new(&text);
    let reply = {
        let word = String::from("game");
        chain.reply(&word)
    };
    assert_eq!(reply, Some("edge"));
}

#[test]
fn a_reply_points_into_the_text() {
    let text = String::from("nim move");
    let reply = Chain::new(&text).reply("turn").unwrap();
    assert!(std::ptr::eq(reply, &text[..3]));
}

#[test]
fn there_may_be_no_reply() {
    let chain = Chain::new("pile heap");
    assert_eq!(chain.reply("draw"), None);
    assert_eq!(chain.reply(""), None);
}
