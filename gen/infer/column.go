package infer

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/streamgen-dev/streamgen/runtime/format/cell"
	"github.com/streamgen-dev/streamgen/runtime/format/csv"
)

// The settings of decimal_mark, which index marks and column.numbers.
const (
	unset = iota
	point
	comma
)

var marks = [...]byte{unset: 0, point: '.', comma: ','}

// What a column's name, in snake case, says about its values.
var (
	moneyName = regexp.MustCompile(`(^|_)(amount|amt|price|cost|fees?|fare|salary|balance|revenue|tax|tip|surcharge|betrag|preis)(_(usd|eur|gbp|cny))?$|金额|价格|单价|余额`)
	codeName  = regexp.MustCompile(`(^|_)(zip|zip_?code|post_?code|postal_code|phone|phone_number|mobile|fax|ip)$|电话|手机|邮编|身份证`)
	timeName  = regexp.MustCompile(`(^|_)(at|ts|time|timestamp|epoch|created|updated)(_unix|_utc)?(_([mun]s(ec)?|millis?|micros?|nanos?))?$|时间`)
	listName  = regexp.MustCompile(`(^|_)(ids|list|codes|tags|indices|indexes|starts|ends|pages|ports|versions)$`)
	dateName  = regexp.MustCompile(`(^|_)(date|day|dt|dob)$|日期`)
)

// serialDay matches how spreadsheets count the days from 1982 to 2036.
var serialDay = regexp.MustCompile(`^[34]\d{4}([.,]\d+)?$`)

// A column gathers what all of one column's values have in common.
type column struct {
	name  string
	money bool
	zone  *time.Location // nil for UTC

	file        dataFile // that is being read
	delimiter   byte     // of that file
	files       int      // that have the column
	optional    bool     // some file lacks it
	emptyInFile int      // cells

	values  int             // that are neither empty nor markers
	empty   int             // cells, or nulls and absent keys
	present int             // JSON values that are not null
	blank   bool            // some value says nothing, but is not an empty cell
	markers map[string]bool // values such as NA
	misfit  string          // quoted: the value that ended a run of numbers or times
	opening string          // quoted: the first value, if it is no number or time
	lead    int             // of numbers and times over words, among the first values

	quoted     int    // cells that start and end with a quote
	spansLines bool   // some cell does
	formula    bool   // some cell is written ="so"
	subtotal   string // quoted: a value such as Total
	longest    int    // of the values, in bytes
	lowerCase  bool   // some value has a letter in lower case
	bareNaN    bool   // JSON's NaN is among the markers, and no string can hold it

	isBool  bool
	letters map[bool]bool // the bools seen as one letter
	words   bool          // some bool is spelled out

	numbers    [len(marks)]numberFit
	code       bool // some number has a leading zero or plus, which reading it as one would lose
	digits     int  // the most significant digits in a number
	scientific bool
	serialDays bool            // it is named as a time, and every number could be a spreadsheet's date
	dotted     bool            // some number has a dot
	sums       [len(marks)]sum // in the file that is being read
	commas     commas

	layouts     []string // that every value fits
	hasClock    bool
	hasFraction bool // some time has a fraction of a second
	clock       clock
}

type sum struct {
	value float64
	terms int
}

// A numberFit says which types hold every value, given one decimal mark.
type numberFit struct {
	integer, decimal, float bool
	fractional              bool // some value has more than pandas' ".0" after its digits
	leastScale, mostScale   int
}

func newColumn(name string, zone *time.Location) *column {
	words := snakeCase(name)
	c := &column{
		name: name, zone: zone, money: moneyName.MatchString(words), code: codeName.MatchString(words),
		markers: map[string]bool{}, isBool: true, letters: map[bool]bool{}, layouts: slices.Clone(timeLayouts),
	}
	for i := range c.numbers {
		c.numbers[i] = numberFit{integer: true, decimal: true, float: true, leastScale: 1 << 10}
	}
	if timeName.MatchString(words) {
		c.layouts = append(c.layouts, "unix", "unix_ms", "unix_us", "unix_ns")
	}
	if dateName.MatchString(words) {
		c.layouts = append(c.layouts, compactDate)
	}
	c.serialDays = timeName.MatchString(words) || dateName.MatchString(words)
	return c
}

func (c *column) startFile(f dataFile, delimiter byte) {
	c.file, c.delimiter = f, delimiter
	c.files++
	c.sums, c.emptyInFile = [len(marks)]sum{}, 0
	c.clock.previous = time.Time{}
}

func (c *column) addCell(text string, line int) {
	if isQuoted(text) {
		c.quoted++
	}
	c.spansLines = c.spansLines || strings.Contains(text, "\n")
	value := csv.WithoutFormula(strings.TrimSpace(text))
	c.formula = c.formula || strings.HasPrefix(text, `="`) && value != text
	switch {
	case text == "":
		c.empty++
		c.emptyInFile++
	case value == "":
		c.blank = true
	case cell.LooksNull(value):
		c.addMarker(value)
	default:
		c.add(value, line)
	}
}

func (c *column) addMarker(text string) {
	if !c.markers[text] {
		c.markers[strings.Clone(text)] = true
	}
}

func (c *column) add(text string, line int) {
	c.values++
	typed := c.isTyped()
	if c.isBool {
		v, err := cell.Syntax{}.Bool(text)
		c.isBool = err == nil && !strings.ContainsAny(text, "01")
		c.letters[v], c.words = true, c.words || len(text) > 1 && !strings.EqualFold(text, "no")
	}
	for mark := range c.numbers {
		if fit := &c.numbers[mark]; fit.float {
			number := fit.add(cell.Syntax{DecimalMark: marks[mark], Delimiter: c.delimiter}, text)
			if fit.float {
				c.sums[mark] = sum{c.sums[mark].value + number, c.sums[mark].terms + 1}
			}
		}
	}
	if c.isNumber() {
		c.addSpelling(text)
		c.commas.add(text)
		c.serialDays = c.serialDays && serialDay.MatchString(text)
	}
	if len(c.layouts) > 0 {
		c.layouts = slices.DeleteFunc(c.layouts, func(layout string) bool { return !c.fitsTime(text, layout) })
		c.hasFraction = c.hasFraction || len(c.layouts) > 0 && strings.LastIndexByte(text, '.') > strings.IndexByte(text, ':')
	}
	if len(c.layouts) > 0 && c.hasClock {
		c.clock.add(text, c.layouts[0], c.zone, c.file, line)
	}
	if !c.isTyped() {
		c.addText(text, typed)
	}
}

// addText takes note of what a comment may have to say about a column of text.
func (c *column) addText(text string, wasTyped bool) {
	const run, opening = 3, 20 // arbitrary: enough values to look like a column of one type
	switch {
	case wasTyped && c.values > run:
		c.misfit = cell.Quote(text)
	case wasTyped && c.values == 1:
		c.opening = cell.Quote(text)
	case c.values <= opening && isValue(text):
		c.lead++
	case c.values <= opening:
		c.opening = ""
	}
	c.longest = max(c.longest, len(text))
	c.lowerCase = c.lowerCase || strings.ContainsFunc(text, unicode.IsLower)
	if c.subtotal == "" && (isTotals(text) || strings.HasSuffix(text, " Total")) { // as Excel labels a subtotal
		c.subtotal = cell.Quote(text)
	}
}

func (c *column) isTyped() bool { return c.isNumber() || len(c.layouts) > 0 }

func (c *column) isNumber() bool { return c.numbers[point].float || c.numbers[comma].float }

// add returns the number that text is, or 0.
func (fit *numberFit) add(syntax cell.Syntax, text string) float64 {
	if fit.integer {
		_, err := syntax.Int64(text)
		fit.integer = err == nil
	}
	if fit.decimal {
		d, err := syntax.Decimal(text)
		if fit.decimal = err == nil; fit.decimal {
			fit.fractional = fit.fractional || d.Scale() > 1 || !d.IsInt()
			fit.leastScale, fit.mostScale = min(fit.leastScale, d.Scale()), max(fit.mostScale, d.Scale())
			return float64(d.Sign()) * float64(d.Coef()) / math.Pow10(d.Scale()) // a sum need not be exact
		}
	}
	v, err := syntax.Float64(text)
	fit.float = err == nil
	return v
}

// addSpelling takes note of how a number is written.
func (c *column) addSpelling(text string) {
	digits, whole := 0, true
	for i, r := range text {
		switch {
		case r >= '1' && r <= '9', r == '0' && digits > 0:
			digits++
		case r == 'e', r == 'E':
			c.scientific = true
			return
		case r == '.', r == ',':
			whole, c.dotted = false, c.dotted || r == '.'
		case isCurrency(r):
			c.money = true
		case r == '0' && i == 0 && len(text) > 1 && text[1] >= '0' && text[1] <= '9':
			c.code = true
		}
	}
	const shortestPhoneNumber, longestInt64 = 8, 19
	c.digits = max(c.digits, digits)
	c.code = c.code || whole && (text[0] == '+' && digits >= shortestPhoneNumber ||
		digits >= longestInt64 && !c.numbers[point].integer && !c.money)
}

const compactDate = "20060102"

// timeLayouts are the formats worth trying: none, and those that settle the order of a date's parts.
var timeLayouts = func() []string {
	layouts := []string{""}
	for _, day := range []string{
		"02/01/2006", "01/02/2006", "02-01-2006", "01-02-2006", "01.02.2006", "02/01/06", "01/02/06", "06/01/02", "02-Jan-06",
	} {
		for _, clock := range []string{"", " 15:04", " 15:04:05", " 03:04 PM", " 03:04:05 PM"} {
			layouts = append(layouts, day+clock)
		}
	}
	return layouts
}()

// A count is taken for Unix time between these years.
const firstUnixYear, lastUnixYear = 1990, 2100

func (c *column) fitsTime(text, layout string) bool {
	t, err := cell.Syntax{}.Timestamp(text, layout)
	if err != nil && c.zone != nil { // it may end in the zone's abbreviation
		t, err = cell.Syntax{Zone: c.zone, RepeatedHour: cell.First}.Timestamp(text, layout)
	}
	if err != nil {
		return false
	}
	if cell.IsEpoch(layout) {
		return t.Year() >= firstUnixYear && t.Year() <= lastUnixYear
	}
	c.hasClock = c.hasClock || strings.Contains(text, ":") || !t.Truncate(24*time.Hour).Equal(t)
	return true
}
