use dice_table::*;

#[test]
fn a_throw_earns_its_sum() {
    assert_eq!(throw_points(2, 5), 7);
}

#[test]
fn a_table_keeps_the_points() {
    let mut table = Table::default();
    table.throw(1, 3);
    assert_eq!(table.total(), 4);
}
