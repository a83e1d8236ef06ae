package cell

const (
	secondsPerDay = 24 * 60 * 60

	// The Unix times that the years 0000 to 9999 span.
	firstSecond = -62167219200
	lastSecond  = 253402300799

	// The arithmetic counts from 1 March of the year -400, so that nothing is negative and a leap
	// day ends its year.
	daysPer400Years = 146097
	daysBeforeYear0 = daysPer400Years - 31 - 29
)

// midnight returns the Unix time at which a day starts in UTC, if the calendar has that day.
func midnight(year, month, day uint) (seconds int64, ok bool) {
	if year > 9999 || month-1 > 11 || day == 0 || day > 28 && day > daysIn(year, month) {
		return 0, false
	}
	year += 400
	if month < 3 {
		year--
		month += 12
	}
	days := year*365 + year/4 - year/100 + year/400 + (153*(month-3)+2)/5 + day - 1
	return firstSecond + int64(days-daysBeforeYear0)*secondsPerDay, true
}

func daysIn(year, month uint) uint {
	if month == 2 && year%4 == 0 && (year%100 != 0 || year%400 == 0) {
		return 29
	}
	return uint([...]uint8{31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}[month-1])
}

// civilDay is the inverse of midnight.
func civilDay(seconds int64) (year, month, day uint64) {
	quarterDays := 4*(uint64(seconds-firstSecond)/secondsPerDay+daysBeforeYear0) + 3
	century, inCentury := quarterDays/daysPer400Years, quarterDays%daysPer400Years|3
	year, dayOfYear := century*100+inCentury/1461-400, inCentury%1461/4
	month = (5*dayOfYear + 2) / 153
	day = dayOfYear - (153*month+2)/5 + 1
	if month >= 10 {
		return year + 1, month - 9, day
	}
	return year, month + 3, day
}

// A reading is a date and time as written, before any zone is applied.
type reading struct {
	wall         int64  // what the clock showed, as if it were Unix time
	abbreviation string // such as CET, where that is all that is said of the zone
	nanos        int32
	offset       int32 // seconds east of UTC
	hasOffset    bool
	dateOnly     bool // no time of day was written
}
