pub fn leap(year: u32) -> bool {
    year % 4 == 0 && (year % 100 != 0 || year % 400 == 0)
}

#[test]
fn a_century_is_none() {
    assert!(!leap(2100));
}
