//! Parses Rust with `syn`, within limits that keep its recursion from overflowing the stack.

use rjudge_base::Mistake;

const MAX_CHARS: usize = 4000;
const MAX_OPERATORS: usize = 400;
const MAX_FILE_PUNCTUATION: usize = 10_000;
/// Keywords such as `return` nest without any punctuation.
const MAX_FILE_CHARS: usize = 250_000;
/// Each punctuation mark may add a level of recursion. A large stack is cheap, because only the
/// part that is used takes memory.
const STACK_BYTES_PER_MARK: usize = 160 << 10;

/// Whether this is a character without width, as text that is copied from a web page often has.
pub fn is_invisible(letter: char) -> bool {
    matches!(
        letter,
        '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' | '\u{ad}'
    )
}

/// Parses `text` as a `T` and passes it to `convert`. The tree cannot be returned, because it
/// cannot leave the thread that parsed it.
pub fn parse<T, R>(
    text: &str,
    convert: impl FnOnce(T) -> Result<R, Mistake> + Send,
) -> Result<R, Mistake>
where
    T: syn::parse::Parse,
    R: Send,
{
    if text.chars().count() > MAX_CHARS {
        return Err(format!("it is longer than the limit of {MAX_CHARS} characters").into());
    }
    if text.matches(|c: char| "([{<&!-*|+.=".contains(c)).count() > MAX_OPERATORS {
        return Err(format!(
            "it has more than the limit of {MAX_OPERATORS} brackets and operators"
        )
        .into());
    }
    on_large_stack(text, convert)
}

/// Does what [`parse`] does, for a whole file and with a higher limit.
pub fn parse_file<R: Send>(
    text: &str,
    convert: impl FnOnce(syn::File) -> R + Send,
) -> Result<R, Mistake> {
    if text.matches(|c: char| c.is_ascii_punctuation()).count() > MAX_FILE_PUNCTUATION {
        return Err(format!(
            "it has more than the limit of {MAX_FILE_PUNCTUATION} punctuation marks"
        )
        .into());
    }
    if text.chars().count() > MAX_FILE_CHARS {
        return Err(format!("it is longer than the limit of {MAX_FILE_CHARS} characters").into());
    }
    on_large_stack(text, |file| Ok(convert(file)))
}

fn on_large_stack<T: syn::parse::Parse, R: Send>(
    text: &str,
    convert: impl FnOnce(T) -> Result<R, Mistake> + Send,
) -> Result<R, Mistake> {
    let mut outcome = Err("it could not be parsed".into());
    let work = || {
        let parsed =
            syn::parse_str(text).map_err(|error| format!("it is not valid Rust: {error}").into());
        outcome = parsed.and_then(convert);
    };
    let marks = text.matches(|c: char| !c.is_alphanumeric()).count();
    let stack_bytes = STACK_BYTES_PER_MARK * marks.clamp(MAX_OPERATORS, MAX_FILE_PUNCTUATION);
    run_on_thread(stack_bytes, Box::new(work)).map_err(|error| error.to_string())?;
    outcome
}

/// The work is boxed, so that the code for a thread is compiled once and not for each caller.
fn run_on_thread(stack_bytes: usize, work: Box<dyn FnOnce() + Send + '_>) -> std::io::Result<()> {
    std::thread::scope(|scope| {
        let builder = std::thread::Builder::new().stack_size(stack_bytes);
        // After a panic the work has no outcome, which the caller reports.
        let _ = builder.spawn_scoped(scope, work)?.join();
        Ok(())
    })
}
