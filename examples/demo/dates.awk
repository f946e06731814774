# Writes dates as people write them (SET.source) beside their ISO form (SET.target), for the sets
# test, valid and train. Each calendar date occurs once in all, so a model cannot pass the test by
# remembering. Usage: awk -v folder=FOLDER -f dates.awk

BEGIN {
  split("January February March April May June July August September October November December",
        MONTHS)
  split("Monday Tuesday Wednesday Thursday Friday Saturday Sunday", WEEKDAYS)
  split("31 28 31 30 31 30 31 31 30 31 30 31", MONTH_DAYS)

  # Slashes put the month first, as in the United States, and dots the day, as in Germany.
  FORMAT_COUNT = split("<d> <month> <y>|<month> <d>, <y>|<d> <mon> <y>|<mon> <d> <y>|" \
                       "<mon>. <dth>, <y>|<month> <dth>, <y>|the <dth> of <month> <y>|" \
                       "<dth> <month> <y>|<dth> of <month>, <y>|<month> <d> <y>|<mon> <d>, <y>|" \
                       "<weekday>, <d> <month> <y>|<weekday>, <month> <dth>, <y>|" \
                       "<wd> <mon> <dd> <y>|<wd>, <dd> <mon> <y>|<dd>-<mon>-<y>|<y> <month> <d>|" \
                       "<m>/<d>/<y>|<mm>/<dd>/<y>|<d>.<m>.<y>|<dd>.<mm>.<y>|<y>/<m>/<d>",
                       FORMATS, "|")

  random_state = 20150519
  list_calendar()
  shuffle_calendar()
  write_set("test", 1, 1000)
  write_set("valid", 1001, 1300)
  write_set("train", 1301, date_count)
}

# From 1 to n, by Park and Miller's generator: rand() differs from one awk to the next.
function pick(n) {
  random_state = (random_state * 48271) % 2147483647
  return 1 + random_state % n
}

function list_calendar(    y, m, d, weekday, leap) {
  weekday = 7  # 1 January 1950 was a Sunday
  for (y = 1950; y < 2050; y++) {
    leap = y % 4 == 0 && (y % 100 != 0 || y % 400 == 0)
    for (m = 1; m <= 12; m++) {
      for (d = 1; d <= MONTH_DAYS[m] + (leap && m == 2); d++) {
        calendar[++date_count] = y " " m " " d " " weekday
        weekday = weekday % 7 + 1
      }
    }
  }
}

function shuffle_calendar(    i, j, date) {
  for (i = date_count; i > 1; i--) {
    j = pick(i)
    date = calendar[i]
    calendar[i] = calendar[j]
    calendar[j] = date
  }
}

function write_set(name, first, last,    i, date) {
  for (i = first; i <= last; i++) {
    split(calendar[i], date)
    print any_case(written(date[1], date[2], date[3], date[4])) > (folder "/" name ".source")
    printf("%d-%02d-%02d\n", date[1], date[2], date[3]) > (folder "/" name ".target")
  }
}

function written(y, m, d, weekday,    text) {
  text = FORMATS[pick(FORMAT_COUNT)]
  sub(/<y>/, y, text)
  sub(/<m>/, m, text)
  sub(/<mm>/, sprintf("%02d", m), text)
  sub(/<month>/, MONTHS[m], text)
  sub(/<mon>/, substr(MONTHS[m], 1, 3), text)
  sub(/<d>/, d, text)
  sub(/<dd>/, sprintf("%02d", d), text)
  sub(/<dth>/, ordinal(d), text)
  sub(/<weekday>/, WEEKDAYS[weekday], text)
  sub(/<wd>/, substr(WEEKDAYS[weekday], 1, 3), text)
  return text
}

function ordinal(d) {
  if (d % 10 == 0 || d % 10 > 3 || int(d / 10) == 1) return d "th"
  return d substr("stndrd", 2 * (d % 10) - 1, 2)
}

function any_case(text,    choice) {
  choice = pick(6)
  return choice == 1 ? toupper(text) : choice == 2 ? tolower(text) : text
}
