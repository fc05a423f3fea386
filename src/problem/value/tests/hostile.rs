//! Odd input that must get an error, and never a panic, a hang or all of the memory.

use crate::value::fuzz::signature;
use crate::value::*;

fn domain(written: &str, constraints: &str) -> Result<Domain, ConstraintError> {
    Domain::parse(
        &signature(written).unwrap().inputs,
        constraints.parse().unwrap(),
    )
}

fn rng() -> Rng {
    Rng::new("test", Seed(0))
}

#[test]
fn a_large_item_is_not_repeated_until_memory_runs_out() {
    let constraints = "a = { len = '1..=100_000', each = [{ len = '1..=20_000' }, {}] }";
    let domain = domain("fn f(a: Vec<(String, u8)>) -> i32", constraints).unwrap();
    let style = Style::adversarial(Pattern::AllEqual, 0);
    assert!(domain.try_draw(style, &mut rng()).is_none());
    assert!(domain.try_draw(style.near(9), &mut rng()).is_some());
}

#[test]
fn a_range_of_sizes_is_not_empty() {
    assert!(
        range_of_sizes(&"..0".into())
            .unwrap_err()
            .to_string()
            .contains("no size")
    );
}

#[test]
fn types_cannot_nest_by_keywords_alone() {
    let text = format!("fn f() {{ {} }}", "return ".repeat(40_000));
    assert!(
        OwnTypes::parse(&text)
            .unwrap_err()
            .to_string()
            .contains("limit")
    );
}
