package cell

// Digits are looked up, not computed: a division costs more than a load even from the second-level
// cache. They are held one to a byte, the first in the lowest, so a number's length costs no branch.

// zeros turns eight digits into ASCII.
const zeros = 0x3030303030303030

// fourDigits holds the digits of each number below 10000.
var fourDigits [1e4]uint32

// Every fourth year is a leap year from 1904 to 2099, so one cycle's days serve them all.
const (
	cycleYear   = 1904
	cycleStart  = -2082844800 // its first second
	cycleDays   = 4*365 + 1
	cycleLength = (2100 - cycleYear) / 4 * cycleDays * secondsPerDay
)

// cycleDay holds "-01-02T" for each day of the cycle, and then its year in the cycle.
var cycleDay [cycleDays]uint64

func init() {
	for high := range uint32(100) {
		for low := range uint32(100) {
			fourDigits[high*100+low] = high/10 | high%10<<8 | low/10<<16 | low%10<<24
		}
	}
	for i := range cycleDay {
		year, month, day := civilDay(cycleStart + int64(i)*secondsPerDay)
		cycleDay[i] = monthAndDay(month, day) | (year-cycleYear)<<56
	}
}

// eightDigits returns the digits of n < 1e8.
func eightDigits(n uint64) uint64 {
	high := uint32(n) / 1e4
	return uint64(fourDigits[high]) | uint64(fourDigits[uint32(n)-high*1e4])<<32
}

// monthAndDay returns the text "-01-02T".
func monthAndDay(month, day uint64) uint64 {
	const template = '-' | '0'<<8 | '0'<<16 | '-'<<24 | '0'<<32 | '0'<<40 | 'T'<<48
	d := uint64(fourDigits[month*100+day])
	return template | d&0xFFFF<<8 | d>>16<<32
}

// cycleDate returns the text "2006" and "-01-02T" for a number of days since cycleStart.
func cycleDate(days uint32) (year uint32, rest uint64) {
	rest = cycleDay[days%cycleDays]
	return fourDigits[cycleYear+days/cycleDays*4+uint32(rest>>56)] | zeros>>32, rest
}

// clockText returns the text "15:04:05" for a second of the day.
func clockText(second uint32) uint64 {
	const template = '0' | '0'<<8 | ':'<<16 | '0'<<24 | '0'<<32 | ':'<<40 | '0'<<48 | '0'<<56
	minute := second / 60
	d := uint64(fourDigits[minute+second/3600*40])
	return template | d&0xFFFF | d>>16<<24 | uint64(fourDigits[second-minute*60])<<32
}
