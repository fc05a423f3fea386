//! Reads a time that an LMS wrote in the site's language, such as "17. Januar 2027, 10:15".
//!
//! A word that is not known could change the meaning, as "PM" does, so it makes the time
//! unreadable.

use jiff::civil::DateTime;

/// The months as they stand in a date, in each language that is read.
const MONTHS: [&str; 15] = [
    "january february march april may june july august september october november december",
    "jan feb mar apr may jun jul aug sep oct nov dec",
    "januar februar märz april mai juni juli august september oktober november dezember",
    "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    "janv févr mars avr mai juin juil août sept oct nov déc",
    "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
    "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro",
    "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre",
    "januari februari maart april mei juni juli augustus september oktober november december",
    "januari februari mars april maj juni juli augusti september oktober november december",
    "jänner februar marts april maj juni juli august september oktober november desember",
    "stycznia lutego marca kwietnia maja czerwca lipca sierpnia września października listopada \
     grudnia",
    "ledna února března dubna května června července srpna září října listopadu prosince",
    "ocak şubat mart nisan mayıs haziran temmuz ağustos eylül ekim kasım aralık",
    "января февраля марта апреля мая июня июля августа сентября октября ноября декабря",
];
const MORNING: [&str; 4] = ["am", "上午", "午前", "오전"];
const AFTERNOON: [&str; 4] = ["pm", "下午", "午後", "오후"];
/// These words stand between the numbers and mean nothing, as "de" does in "17 de enero de 2027".
const FILLERS: [&str; 15] = [
    "de", "del", "er", "at", "à", "às", "a", "las", "um", "uhr", "alle", "ore", "kl", "h", "г",
];
/// Chinese, Japanese and Korean write the year first, and follow it with one of these.
const YEAR_MARKS: [char; 2] = ['年', '년'];

fn month(word: &str) -> Option<i8> {
    MONTHS.iter().find_map(|names| {
        let position = names.split(' ').position(|name| name == word)?;
        i8::try_from(position + 1).ok()
    })
}

/// Whether `word` is "year", "month", "day" or a weekday in Chinese, Japanese or Korean.
fn is_east_asian_mark(word: &str) -> bool {
    ["年", "月", "日", "년", "월", "일"].contains(&word)
        || ["星期", "周", "曜", "요일"]
            .iter()
            .any(|weekday| word.contains(weekday))
}

/// Splits `text` into its runs of digits and its runs of letters.
fn words(text: &str) -> Vec<String> {
    let mut text = text.to_lowercase();
    for (dotted, plain) in [
        ("a.m.", "am"),
        ("p.m.", "pm"),
        ("a. m.", "am"),
        ("p. m.", "pm"),
    ] {
        text = text.replace(dotted, plain);
    }
    for half in MORNING[1..].iter().chain(&AFTERNOON[1..]) {
        text = text.replace(half, &format!(" {half} "));
    }
    let letters: Vec<char> = text.chars().collect();
    let kind = |letter: &char| (letter.is_ascii_digit(), letter.is_alphabetic());
    letters
        .chunk_by(|a, b| kind(a) == kind(b))
        .filter(|run| kind(&run[0]) != (false, false))
        .map(String::from_iter)
        .collect()
}

/// Reads a date with a month's name, and a time of day such as "10:15" or "9:26 PM".
pub fn read(text: &str) -> Option<DateTime> {
    // Croatian has this Polish word for November too, but means October, and writes a dot before
    // it.
    if text.to_lowercase().contains(". listopada") {
        return None;
    }
    let words = words(text);
    let is_number = |word: &String| word.starts_with(|letter: char| letter.is_ascii_digit());
    let first_number = words.iter().position(is_number)?;
    let mut numbers = Vec::new();
    let mut named_month = None;
    let mut is_afternoon = None;
    for word in &words[first_number..] {
        let word = word.as_str();
        if let Ok(number) = word.parse::<i16>() {
            numbers.push(number);
        } else if MORNING.contains(&word) || AFTERNOON.contains(&word) {
            is_afternoon = Some(AFTERNOON.contains(&word));
        } else if let (Some(number), None, 1) = (month(word), named_month, numbers.len()) {
            named_month = Some(number);
        } else if !FILLERS.contains(&word) && !is_east_asian_mark(word) {
            return None;
        }
    }
    // What comes before the first number is a weekday, or else a month that stands before its day.
    let named_month = named_month.or_else(|| month(words[..first_number].last()?));
    let (year, month, day, clock) = match (named_month, &numbers[..]) {
        (Some(month), [day, year, clock @ ..]) => (*year, month, *day, clock),
        (None, [year, month, day, clock @ ..]) if text.contains(YEAR_MARKS) => {
            (*year, i8::try_from(*month).ok()?, *day, clock)
        }
        _ => return None,
    };
    let (hour, minute, second) = match clock {
        [hour, minute] => (*hour, *minute, 0),
        [hour, minute, second] => (*hour, *minute, *second),
        _ => return None,
    };
    let hour = match is_afternoon {
        Some(_) if !(1..=12).contains(&hour) => return None,
        Some(is_afternoon) => hour % 12 + 12 * i16::from(is_afternoon),
        None => hour,
    };
    // What looks like seconds could be an offset from UTC, as in "10:15 +01".
    let has_offset = text.contains('+') || text.contains(" -");
    if year < 1000 || has_offset {
        return None;
    }
    let [day, hour, minute, second] = [day, hour, minute, second].map(|it| i8::try_from(it).ok());
    DateTime::new(year, month, day?, hour?, minute?, second?, 0).ok()
}

/// Reads a time in a file's name, where the colon had to be dropped, as in "Jan 17, 2027 926 PM".
pub fn read_without_colon(text: &str) -> Option<DateTime> {
    let end = text.rfind(|letter: char| letter.is_ascii_digit())? + 1;
    let (before, minutes) = text.split_at_checked(end.checked_sub(2)?)?;
    read(&format!("{before}:{minutes}"))
}

#[cfg(test)]
mod tests {
    use jiff::civil::datetime;

    use super::*;

    #[test]
    fn each_language_gives_the_same_time() {
        for text in [
            "Dienstag, 19. Januar 2027, 15:10",
            "Tuesday, January 19, 2027, 3:10\u{202f}PM",
            "mardi 19 janvier 2027, 15:10",
            "mar. 19 janv. 2027 à 15 h 10",
            "martes, 19 de enero de 2027, 3:10 p. m.",
            "terça-feira, 19 de janeiro de 2027 às 15:10",
            "вторник, 19 января 2027, 15:10",
            "2027年01月19日 星期二 下午3:10",
            "2027年 01月 19日(火曜日) 15:10",
        ] {
            assert_eq!(
                read(text),
                Some(datetime(2027, 1, 19, 15, 10, 0, 0)),
                "{text}"
            );
        }
    }

    #[test]
    fn a_time_that_could_be_misread_is_not_read() {
        for text in [
            "tiistai 19. tammikuuta 2027, 15.10",
            "19 Januar 2027, 3:10 nachm.",
            "19 January 2027, 15:10 PST",
            "19 January 2027, 15:10 +01",
            "19. listopada 2027., 15:10",
            "19 January 27, 15:10",
            "01/02/2027 15:10",
        ] {
            assert_eq!(read(text), None, "{text}");
        }
    }

    #[test]
    fn a_clock_without_its_colon_has_two_digits_of_minutes() {
        let hours = ["1205 AM", "926 AM", "1200 PM", "100 PM", "2126"].map(|clock| {
            let time = read_without_colon(&format!("Jan 17, 2027 {clock}")).unwrap();
            (time.hour(), time.minute())
        });
        assert_eq!(hours, [(0, 5), (9, 26), (12, 0), (13, 0), (21, 26)]);
        assert_eq!(read_without_colon("Jan 17, 2027"), None);
    }
}
