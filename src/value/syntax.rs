//! Runs `syn` on short pieces of Rust, within limits that keep its recursion off the end of the stack.

const MAX_CHARS: usize = 4000;
const MAX_OPERATORS: usize = 400;
const PARSER_STACK_BYTES: usize = 64 << 20;

/// Parses `text` as a `T` and hands it to `convert`, as `syn`'s trees cannot leave their thread.
pub fn parse<T, R>(text: &str, convert: impl FnOnce(T) -> Result<R, String> + Send) -> Result<R, String>
where
    T: syn::parse::Parse,
    R: Send,
{
    if text.chars().count() > MAX_CHARS {
        return Err(format!("it is longer than the limit of {MAX_CHARS} characters"));
    }
    if text.matches(|c: char| "([{<&!-*|+.=".contains(c)).count() > MAX_OPERATORS {
        return Err(format!("it has more than the limit of {MAX_OPERATORS} brackets and operators"));
    }
    let work = || convert(syn::parse_str(text).map_err(|error| format!("it is not valid Rust: {error}"))?);
    std::thread::scope(|scope| {
        let parser = std::thread::Builder::new().stack_size(PARSER_STACK_BYTES).spawn_scoped(scope, work);
        parser.map_err(|error| error.to_string())?.join().map_err(|_| "it could not be parsed".to_owned())?
    })
}
