use dice_table::*;

#[test]
fn a_double_earns_twice_its_sum() {
    assert_eq!(throw_points(3, 3), 12);
}

#[test]
fn a_new_table_has_no_points() {
    assert_eq!(Table::default().total(), 0);
}

#[test]
fn throws_add_up() {
    let mut table = Table::default();
    table.throw(6, 1);
    table.throw(4, 4);
    assert_eq!(table.total(), 23);
}
