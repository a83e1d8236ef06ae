package infer

import (
	"regexp"
	"slices"
	"strconv"

	"github.com/streamgen-dev/streamgen/runtime/format/csv"
)

var yearText = regexp.MustCompile(`^(19|20)\d\d$`)

// isHeader decides by the strongest sign there is. A table of nothing but words has a header.
func isHeader(first []string, below []row) bool {
	if headsValues(first, below) || headsPeriods(first, below) || numbersColumns(first, below) {
		return true
	}
	for _, r := range below {
		for i, text := range r.Cells[:min(len(r.Cells), len(first))] {
			if text != "" && text == first[i] && !slices.Equal(r.Cells, first) {
				return false
			}
		}
	}
	return !slices.ContainsFunc(first, isValue)
}

// headsValues reports whether some word of first stands above a column of numbers or times.
func headsValues(first []string, below []row) bool {
	for i, name := range first {
		if !says(name) || isValue(name) {
			continue
		}
		lead := 0 // of values over words
		for _, r := range below {
			switch {
			case i >= len(r.Cells) || !says(r.Cells[i]):
			case isValue(r.Cells[i]):
				lead++
			default:
				lead--
			}
		}
		if lead > 0 {
			return true
		}
	}
	return false
}

// headsPeriods reports whether the values of first are all years or dates, above columns of other
// numbers, as in a table with a column for each period.
func headsPeriods(first []string, below []row) bool {
	lead, seen := 0, map[string]bool{} // of other numbers over periods
	for i, name := range first {
		if !isValue(name) {
			continue
		}
		if !isPeriod(name) || seen[name] {
			return false
		}
		seen[name] = true
		for _, r := range below {
			switch {
			case i >= len(r.Cells) || !says(r.Cells[i]):
			case isPeriod(r.Cells[i]):
				lead--
			case isValue(r.Cells[i]):
				lead++
			}
		}
	}
	// One number that looks like a year may be chance.
	return lead > 0 && (len(seen) > 1 || len(first) > 1 && !isValue(first[0]) && lead == len(below))
}

func isPeriod(text string) bool { return yearText.MatchString(text) || isTime(text) }

// numbersColumns reports whether first is names and then a count, such as store,1,2,3, and no row below is.
func numbersColumns(first []string, below []row) bool {
	const shortest = 3 // arbitrary
	start := slices.IndexFunc(first, isValue)
	counts := func(cells []string) bool {
		if csv.Filled(cells)-start < shortest {
			return false
		}
		from, err := strconv.Atoi(cells[start])
		for i, text := range cells[start:csv.Filled(cells)] {
			if text != strconv.Itoa(from+i) {
				return false
			}
		}
		return err == nil
	}
	return start > 0 && len(below) > 0 && counts(first) && !slices.ContainsFunc(below, func(r row) bool { return counts(r.Cells) })
}
