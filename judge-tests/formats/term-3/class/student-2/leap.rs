pub fn leap(year: u32) -> bool { year % 4 != 1 && year % 4 != 2 }
